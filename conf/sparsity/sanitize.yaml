# nlusift run dataset=atis model=slot_gated sparsity=sanitize
defaults: [sparse_emb, _self_]
_target_: nlusift.sparsity.settings.SanitizeSettings
name: sanitize
