# nlusift reproduce sparseemb-table3 launcher=joblib
title: "Shen et al., Table 3: SparseEmb on Slot-Gated"
notes:
  - Slots are decoded as the likeliest well-formed tag sequence, where the models' authors take each word's best tag.
  - The controls frequency (the same number of words) and no_penalty (λ = 0) are trained as sparse_emb is.
scales:
  cpu:
    notes:
      - Training takes fewer, larger steps at a higher rate than the authors' code does, and phase 2 is a few epochs.
    sweeps:
      - >-
        dataset=atis,snips model=slot_gated model.joint=true,false
        sparsity=none,sparse_emb,sparse_emb_paper,frequency,no_penalty seed=range(5)
      - dataset=atis model=slot_gated model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.771 sparsity.search.start=0.00005 seed=range(5)
      - dataset=atis model=slot_gated model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.715 sparsity.search.start=0.0007 seed=range(5)
      - dataset=snips model=slot_gated model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.339 sparsity.search.start=0.000005 seed=range(5)
      - dataset=snips model=slot_gated model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.239 sparsity.search.start=0.0005 seed=range(5)
  paper:
    notes:
      - The batch size, peak rate and length of training are those of the authors' code; the rate falls linearly.
      - Phase 2 is a few epochs; the paper does not say how long its own was.
    sweeps:
      - >-
        dataset=atis,snips model=slot_gated model.joint=true,false
        sparsity=none,sparse_emb,sparse_emb_paper,frequency,no_penalty seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.epochs=20 model.patience=5 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=atis model=slot_gated model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.771 sparsity.search.start=0.00005 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.epochs=20 model.patience=5 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=atis model=slot_gated model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.715 sparsity.search.start=0.0007 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.epochs=20 model.patience=5 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=snips model=slot_gated model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.339 sparsity.search.start=0.000005 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.epochs=20 model.patience=5 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=snips model=slot_gated model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.239 sparsity.search.start=0.0005 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.epochs=20 model.patience=5 model.slot_weight=1 model.weight_decay=0
