# nlusift reproduce beyond-selection launcher=joblib
title: Guarded selection against the paper's strategies, on clean and on noisy pools
notes:
  - "The base sets are small: 3,000 rows of Banking77, 1,000 of MASSIVE, 500 of AG News and 200 of Snips. The model is a two-layer BERT."
  - The paper's strategies attribute one part of the validation set, and a disjoint part chooses the weights.
  - Epochs are fixed and few, so any picks also add training steps. The difference from random is free of that.
  - Snips is scored on intents alone, and AG News's pool is a sample of 5,000 rows.
scales:
  cpu:
    sweeps:
      - &snips >-
        dataset=snips split=base split.size=200 split.explained=400 split.noise=0,0.2
        model=bert_tiny model.epochs=16 model.lr=5e-4
        selection=none,random,margin,greedy,diversity,guarded selection.n=50,200 seed=range(10)
      - &massive >-
        dataset=massive split=base split.size=1000 split.explained=1000 split.valid_size=300 split.noise=0,0.2
        model=bert_tiny model.epochs=16 model.lr=1.5e-3
        selection=none,random,margin,greedy,diversity,guarded selection.n=50,200 seed=range(10)
      - &banking >-
        dataset=banking77 split=base split.size=3000 split.explained=500 split.valid_size=154 split.noise=0.2
        model=bert_tiny model.epochs=6 model.lr=1.5e-3
        selection=none,diversity,guarded selection.n=400 seed=range(5)
      - &slurp >-
        dataset=massive dataset.pool=slurp split=base split.size=1000 split.explained=1000 split.valid_size=300
        model=bert_tiny model.epochs=16 model.lr=1.5e-3
        selection=none,random,margin,greedy,diversity,guarded selection.n=50,200 seed=range(10)
      - >-
        dataset=agnews_subset split=base split.size=500 split.pool_size=5000 split.explained=500 split.valid_size=300
        split.noise=0,0.2 model=bert_tiny model.epochs=4 model.lr=5e-4
        selection=none,random,margin,greedy,diversity,guarded selection.n=50,200 seed=range(10)
  paper:
    sweeps:
      - *snips
      - *massive
      - *banking
      - *slurp
      - >-
        dataset=agnews split=base split.size=500 split.pool_size=5000 split.explained=500 split.valid_size=300
        split.noise=0,0.2 model=bert_tiny model.epochs=4 model.lr=5e-4
        selection=none,random,margin,greedy,diversity,guarded selection.n=50,200 seed=range(10)
