# @package _global_
# nlusift run +experiment=quick
# Picks for a small recurrent model on the synthetic corpus: no download, and under a minute.
defaults:
  - override /dataset: demo
  - override /model: slot_gated
  - override /selection: diversity

model:
  epochs: 4
selection:
  n: 50
