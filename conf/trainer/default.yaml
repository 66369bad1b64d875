# nlusift run model=slot_gated trainer.accumulate_grad_batches=2
# Arguments of Lightning's Trainer. null leaves one to the model's config and to runtime.
_target_: nlusift.runs.lightning.TrainerSettings
name: default
accelerator: null
devices: null
strategy: null
precision: null
max_epochs: null
accumulate_grad_batches: null
gradient_clip_val: null
limit_train_batches: null
log_every_n_steps: null
