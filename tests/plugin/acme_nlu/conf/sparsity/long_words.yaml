_target_: acme_nlu.sparsity.LongWords
name: long_words
letters: 4
