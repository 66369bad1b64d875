# nlusift run model=slot_gated trainer=ddp trainer.devices=2
# Several processes on one machine: one for each GPU, or on the CPU where there is none.
defaults: [default, _self_]
name: ddp
strategy: ddp
devices: 2
