# nlusift run dataset=banking77 dataset.shots=10 model=sentence
# Banking77 (Casanueva et al. 2020): 77 intents of one domain.
_target_: nlusift.data.corpora.intents.IntentCorpusSettings
name: banking77
picks: 100
shots: null  # 5 or 10 trains on the published few-shot split, and makes the other training rows the pool
typos: false  # true adds the test set typos: each test row with one simulated typo
