# nlusift run dataset=atis model=slot_gated sparsity=sparse_emb_paper
defaults: [sparse_emb, _self_]
name: sparse_emb_paper
prune_share: 1.0
refit: 0
phase2:
  moves: embedding
  suffixed: 1.0
search:
  start: 0.004
  grid: 0.001
  tolerance: 0
