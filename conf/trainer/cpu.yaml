# nlusift run model=slot_gated trainer=cpu
defaults: [default, _self_]
name: cpu
accelerator: cpu
