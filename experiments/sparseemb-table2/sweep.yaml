# nlusift reproduce sparseemb-table2 launcher=joblib
title: "Shen et al., Table 2: SparseEmb on Att-BiRNN"
notes:
  - Slots are decoded as the likeliest well-formed tag sequence, where the models' authors take each word's best tag.
  - The controls frequency (the same number of words) and no_penalty (λ = 0) are trained as sparse_emb is.
scales:
  cpu:
    notes:
      - Training takes fewer, larger steps at a higher rate than the authors' code does, and phase 2 is a few epochs.
    sweeps:
      - >-
        dataset=atis,snips model=att_birnn model.joint=true,false
        sparsity=none,sparse_emb,sparse_emb_paper,frequency,no_penalty seed=range(5)
      - dataset=atis model=att_birnn model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.325 sparsity.search.start=0.0014 seed=range(5)
      - dataset=atis model=att_birnn model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.582 sparsity.search.start=0.0016 seed=range(5)
      - dataset=snips model=att_birnn model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.064 sparsity.search.start=0.00006 seed=range(5)
      - dataset=snips model=att_birnn model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.166 sparsity.search.start=0.0007 seed=range(5)
  paper:
    notes:
      - The batch size, peak rate and length of training are those of the authors' code; the rate falls linearly.
      - Phase 2 is a few epochs; the paper does not say how long its own was.
    sweeps:
      - >-
        dataset=atis,snips model=att_birnn model.joint=true,false
        sparsity=none,sparse_emb,sparse_emb_paper,frequency,no_penalty seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.steps=30000 model.max_epochs=200 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=atis model=att_birnn model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.325 sparsity.search.start=0.0014 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.steps=30000 model.max_epochs=200 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=atis model=att_birnn model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.582 sparsity.search.start=0.0016 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.steps=30000 model.max_epochs=200 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=snips model=att_birnn model.joint=false sparsity=sparse_emb_sized sparsity.keep=0.064 sparsity.search.start=0.00006 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.steps=30000 model.max_epochs=200 model.slot_weight=1 model.weight_decay=0
      - >-
        dataset=snips model=att_birnn model.joint=true sparsity=sparse_emb_sized sparsity.keep=0.166 sparsity.search.start=0.0007 seed=range(5)
        model.batch_size=16 model.lr=1e-3 model.steps=30000 model.max_epochs=200 model.slot_weight=1 model.weight_decay=0
