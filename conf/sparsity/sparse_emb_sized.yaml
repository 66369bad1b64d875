# nlusift run dataset=atis model=slot_gated sparsity=sparse_emb_sized sparsity.keep=0.715
# The paper's phase 2, with λ searched for a vocabulary size and not by the pseudo-words.
defaults: [sparse_emb_paper, _self_]
_target_: nlusift.sparsity.settings.SizedSettings
name: sparse_emb_sized
keep: 0.25  # a share of the training vocabulary
search:
  start: 0.001
  grid: 0.00000001
  tolerance: 0.05  # of the size
