# nlusift reproduce sparseemb-table6 launcher=joblib
title: "Shen et al., Table 6: training on standard and on sanitised data"
notes:
  - The control unknown_vector keeps every word and only trains a vector for unknown ones, which sanitisation also does.
scales:
  cpu:
    notes:
      - Training takes fewer, larger steps at a higher rate than the authors' code does, and phase 2 is a few epochs.
    sweeps:
      - dataset=atis,snips dataset.shifted=true model=att_birnn,slot_gated sparsity=none,sanitize,unknown_vector seed=range(5)
  paper:
    notes:
      - The batch size, peak rate and length of training are those of the authors' code; the rate falls linearly.
      - Phase 2 is a few epochs; the paper does not say how long its own was.
    sweeps:
      - >-
        dataset=atis,snips dataset.shifted=true model=att_birnn sparsity=none,sanitize,unknown_vector seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.steps=30000 model.max_epochs=200 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=atis,snips dataset.shifted=true model=slot_gated sparsity=none,sanitize,unknown_vector seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.epochs=20 model.patience=5 model.slot_weight=1 model.weight_decay=0
