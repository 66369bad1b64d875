# nlusift run dataset=agnews model=distilbert split=base selection=diversity
# AG News (Zhang et al. 2015): news in 4 classes, from the Hugging Face Hub.
_target_: nlusift.data.corpora.agnews.AgNewsSettings
name: agnews
picks: 64
