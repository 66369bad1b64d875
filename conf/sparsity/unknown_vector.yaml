# nlusift run dataset=atis model=slot_gated sparsity=unknown_vector
_target_: nlusift.sparsity.settings.UnknownVectorSettings
name: unknown_vector
rate: 0.5
