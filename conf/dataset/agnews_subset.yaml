# nlusift run dataset=agnews_subset model=bert_tiny split=base selection=diversity
# 64,395 of AG News's training rows and its official test set. Read from NLUSIFT_DATA only.
_target_: nlusift.data.corpora.agnews.AgNewsSubsetSettings
name: agnews_subset
picks: 64
