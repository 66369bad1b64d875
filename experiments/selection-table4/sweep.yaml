# nlusift reproduce selection-table4
title: "Schroedl et al., Table 4: defect rates in a simulated A/B test"
notes:
  - A stand-in on MASSIVE for the paper's private traffic. The base set is half of train.
  - The picks are 2% of the base set. The paper's 0.05% would be three rows.
  - The encoder is MiniLM, of 22 million parameters, where the paper's has 17 million.
scales:
  cpu: &minilm
    sweeps:
      - dataset=massive dataset.pool=traffic split=base selection=none,greedy,diversity,random selection.per_class=true seed=range(5) model=ic_ner
  paper: *minilm
