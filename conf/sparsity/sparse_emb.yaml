# nlusift run dataset=atis model=slot_gated sparsity=sparse_emb
_target_: nlusift.sparsity.settings.SparseEmbSettings
name: sparse_emb
lam: null  # null searches for it
tau: null
prune_share: 0.95
refit: 0.5
phase2:
  solver: dual_averaging  # or smoothed
  moves: all  # or embedding
  suffixed: 0.5
  steps: 300
  batch_size: 64
  lr: 1e-3
  row_step: 0.3
search:
  start: 0.0004
  grid: 0.00001
  tolerance: 0.5
  max_fits: 8
