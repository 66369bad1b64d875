# nlusift reproduce selection-table2 scale=cpu
title: "Schroedl et al., Table 2: sample selection on Snips and AG News"
notes:
  - The paper gives no training schedule for DistilBERT; ours is in each record.
  - The arm `all` adds the whole pool to the base set, which is the paper's full training set.
scales:
  cpu:
    notes:
      - &subset AG News is a subset of 64,395 training rows, so its pool has 24,027 rows where the paper's has 79,632.
      - AG News's arms use a two-layer BERT, for two epochs, in place of DistilBERT, which has one baseline run.
    sweeps:
      - dataset=snips model=distilbert split=base selection=none,random,greedy,diversity,all seed=range(5)
      - dataset=agnews_subset model=bert_tiny model.epochs=2 split=base selection=none,random,greedy,diversity,all seed=range(5)
      - dataset=agnews_subset model=distilbert split=base selection=none seed=0
  subset:
    notes:
      - *subset
    sweeps:
      - dataset=agnews_subset model=distilbert split=base selection=none,random,greedy,diversity,all seed=range(5)
  paper:
    notes:
      - Snips has 20 seeds where the paper has 5.
    sweeps:
      - dataset=snips model=distilbert split=base selection=none,random,greedy,diversity,all seed=range(20)
      - dataset=agnews model=distilbert split=base selection=none,random,greedy,diversity,all seed=range(5)
