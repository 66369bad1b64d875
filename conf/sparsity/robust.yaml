# nlusift run dataset=atis dataset.shifted=true model=slot_gated sparsity=robust
_target_: nlusift.sparsity.settings.RobustSettings
name: robust
near_words: true
dropout: 0.25
steps: 1000  # at most, of a transformer's distillation on misspelt texts; the other settings are for the recurrent models
rewriting:
  blank: 0.1
  blank_rare: 0.5
  misread: 0.2
  swap: 0.3
  insert: 0.08
  delete: 0.05
  move: 0.2
