# nlusift reproduce beyond-fewshot launcher=joblib
title: The sentence model with five and ten rows an intent, beside a frozen encoder and DistilBERT
scales:
  cpu:
    notes:
      - &splits The training sets are the published few-shot splits, so seeds differ only in training. No run stops or calibrates on a validation set.
      - The frozen model has no randomness, so it has one seed.
      - &published "Published ten-shot accuracy on Banking77, CLINC150 and HWU64: CPFT 87.20, 94.18, 87.13; ICDA, which adds generated rows, 89.79, 94.84, 87.41 (five-shot: 84.01, 92.62, 82.45)."
    sweeps:
      - dataset=banking77,clinc150,hwu64 dataset.shots=10,5 model=sentence seed=range(5)
      - dataset=banking77,clinc150,hwu64 dataset.shots=10,5 model=frozen seed=0
  full:
    notes:
      - The default settings, on all the training rows of Banking77, and of Snips, which has slots.
    sweeps:
      - dataset=banking77,snips model=sentence seed=0
  paper:
    notes:
      - Here the sentence model's encoder is all-mpnet-base-v2.
      - *splits
      - *published
    sweeps:
      - dataset=banking77,clinc150,hwu64 dataset.shots=10,5 model=sentence model.encoder=sentence-transformers/all-mpnet-base-v2 model.lr=5e-5 seed=range(5)
      - dataset=banking77,clinc150,hwu64 dataset.shots=10 model=distilbert seed=0
