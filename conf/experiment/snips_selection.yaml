# @package _global_
# nlusift run +experiment=snips_selection
# The selection paper's own method on Snips (Schroedl et al., Table 2).
defaults:
  - override /dataset: snips
  - override /model: distilbert
  - override /split: base
  - override /selection: diversity
