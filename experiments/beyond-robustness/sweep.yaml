# nlusift reproduce beyond-robustness launcher=joblib
title: Robust training against standard training and word dropout, on rewritten and misspelt test sets
notes:
  - The control word_dropout trains as long as robust does, on rows with a tenth of their words blanked and no other change.
scales:
  cpu: &all
    sweeps:
      - dataset=atis,snips dataset.shifted=true model=slot_gated,att_birnn sparsity=none,word_dropout,robust seed=range(5)
  paper: *all
