# nlusift run dataset=snips model=distilbert selection=diversity seed=0
defaults:
  - model: distilbert  # before dataset, so that a dataset's config can `override /model`
  - dataset: demo
  - split: all  # `base`, unless you name a split, when a selection needs a pool and the dataset has none
  - selection: none
  - attribution: default
  - sparsity: none
  - trainer: default
  - callbacks: none
  - logger: none
  - runtime: default
  - tracking: offline
  - launcher: basic
  - _self_
  - experiment: null

seed: 0
ckpt_path: null  # a Lightning checkpoint that the first fit goes on from
