_target_: acme_nlu.model.WordCounts
name: word_counts
smoothing: 1.0
