# nlusift run dataset=massive dataset.pool=slurp model=ic_ner split=base selection=greedy
# MASSIVE en-US (FitzGerald et al. 2022): 18 domains, 60 intents, 55 slots. Tested on all rows and on the tail.
_target_: nlusift.data.corpora.massive.MassiveSettings
name: massive
picks: 115  # 2% of the base set
pool: train  # or traffic (mined from simulated traffic), or slurp (real ASR text, model-labelled)
