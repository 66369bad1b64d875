# nlusift reproduce selection-table3
title: "Schroedl et al., Table 3: semantic error rate after adding weakly labelled utterances"
notes:
  - A stand-in on MASSIVE for the paper's private traffic. The base set is half of train.
  - The picks are 2% of the base set. The paper's 0.05% would be three rows.
scales:
  cpu:
    notes:
      - The paper's encoder has 17 million parameters. Ours is MiniLM (22 million) for the traffic pool, and a two-layer BERT (4 million) for SLURP's.
    sweeps:
      - dataset=massive dataset.pool=traffic split=base selection=none,all,greedy,diversity,random selection.per_class=true seed=range(5) model=ic_ner
      - >-
        dataset=massive dataset.pool=slurp split=base selection=none,all,greedy,diversity,random selection.per_class=true seed=range(5)
        model=ic_ner model.encoder=google/bert_uncased_L-2_H-128_A-2 model.lr=5e-4
  paper:
    notes:
      - The encoder is MiniLM, of 22 million parameters, where the paper's has 17 million.
    sweeps:
      - dataset=massive dataset.pool=traffic,slurp split=base selection=none,all,greedy,diversity,random selection.per_class=true seed=range(5) model=ic_ner
