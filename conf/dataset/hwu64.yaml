# nlusift run dataset=hwu64 dataset.shots=10 model=sentence
# HWU64 (Liu et al. 2019): 64 intents of a home assistant.
_target_: nlusift.data.corpora.intents.IntentCorpusSettings
name: hwu64
picks: 100
shots: null  # 5 or 10 trains on the published few-shot split, and makes the other training rows the pool
typos: false  # true adds the test set typos: each test row with one simulated typo
