# nlusift run dataset=atis model=slot_gated sparsity=sparse_emb
_target_: nlusift.sparsity.settings.SparseEmbSettings
name: sparse_emb
lam: null  # null searches for it
tau: null
prune_share: 0.99
refit: 0.33
phase2:
  solver: dual_averaging  # or smoothed
  moves: all  # or embedding
  suffixed: 0.5
  epochs: 2
  steps: 150
  batch_size: 64
  lr: 1e-3
  row_step: 0.3
search:
  start: 0.001
  grid: 0.000001
  tolerance: 1.0  # within a factor of two
  max_fits: 8
