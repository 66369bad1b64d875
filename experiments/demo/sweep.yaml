# nlusift reproduce demo
title: Sample selection on a small synthetic corpus, with no download
notes:
  - A demonstration with a small recurrent model and three seeds. It is evidence about neither paper.
scales:
  cpu: &demo
    sweeps:
      - dataset=demo model=slot_gated model.epochs=6 split=base selection=none,random,greedy,diversity,margin seed=0,1,2
  paper: *demo
