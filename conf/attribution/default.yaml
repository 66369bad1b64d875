# nlusift run model=slot_gated selection=diversity attribution.rows=all
_target_: nlusift.attribution.settings.AttributionSettings
name: default
rows: errors  # or all
pieces: mean  # or sum
steps: 16
max_steps: 256
tolerance: 0.01
