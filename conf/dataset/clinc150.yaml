# nlusift run dataset=clinc150 dataset.shots=10 model=sentence
# CLINC150 (Larson et al. 2019): 150 intents. The test set with_oos adds 1,000 out-of-scope rows.
_target_: nlusift.data.corpora.intents.IntentCorpusSettings
name: clinc150
picks: 100
shots: null  # 5 or 10 trains on the published few-shot split, and makes the other training rows the pool
typos: false  # true adds the test set typos: each test row with one simulated typo
