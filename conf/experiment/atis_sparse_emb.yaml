# @package _global_
# nlusift run +experiment=atis_sparse_emb
# SparseEmb on the slot-gated joint model, on ATIS.
defaults:
  - override /dataset: atis
  - override /model: slot_gated
  - override /sparsity: sparse_emb
