# nlusift run trainer=gpu
defaults: [default, _self_]
name: gpu
accelerator: gpu
