# nlusift run dataset=atis model=slot_gated sparsity=frequency
defaults: [sparse_emb, _self_]
_target_: nlusift.sparsity.settings.FrequencySettings
name: frequency
size: null  # null keeps as many words as sparse_emb does
