# nlusift reproduce beyond-robustness launcher=joblib
title: Robust training against standard training and word dropout, on rewritten and misspelt test sets
notes:
  - Both robust and the control word_dropout train the standard model a second time, at a dropout of 0.25.
  - The control blanks a tenth of the words, a rate that was not tuned. Only robust reads an unknown word as a near one.
scales:
  cpu: &all
    sweeps:
      - dataset=atis,snips dataset.shifted=true model=slot_gated,att_birnn sparsity=none,word_dropout,robust seed=range(5)
  paper: *all
