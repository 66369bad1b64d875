# nlusift reproduce beyond-pruning launcher=joblib
title: Accuracy against vocabulary for compress, SparseEmb and word frequency
notes:
  - The larger size of each cell is half of the useful vocabulary that Shen et al. report for it, and the smaller an eighth.
  - A size counts embedding rows. Up to sparsity.shared of them, and at most an eighth, each serve a group of words that the model still knows.
  - With sparsity.shared=0, as in the controls, every pruned word reads as unknown. All pruned arms have the same refit.
  - SparseEmb is run at two fixed values of λ, and not at the λ of the paper's rule.
scales:
  cpu: &all
    sweeps:
      - dataset=atis model=slot_gated sparsity=none,frequency,compress sparsity.size=254,63 seed=range(5)
      - dataset=atis model=slot_gated sparsity=compress sparsity.size=254 sparsity.shared=0 seed=range(5)
      - dataset=snips model=slot_gated sparsity=none,frequency,compress sparsity.size=1319,329 seed=range(5)
      - dataset=snips model=slot_gated sparsity=compress sparsity.size=1319 sparsity.shared=0 seed=range(5)
      - dataset=atis model=att_birnn sparsity=none,frequency,compress sparsity.size=207,51 seed=range(5)
      - dataset=atis model=att_birnn sparsity=compress sparsity.size=207 sparsity.shared=0 seed=range(5)
      - dataset=snips model=att_birnn sparsity=none,frequency,compress sparsity.size=916,229 seed=range(5)
      - dataset=snips model=att_birnn sparsity=compress sparsity.size=916 sparsity.shared=0 seed=range(5)
      - dataset=atis model=slot_gated,att_birnn sparsity=sparse_emb sparsity.lam=0.004,0.016 seed=range(5)
      - dataset=snips model=slot_gated,att_birnn sparsity=sparse_emb sparsity.lam=0.001,0.004 seed=range(5)
  paper: *all
