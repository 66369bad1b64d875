# nlusift run dataset=snips model=distilbert
_target_: nlusift.models.settings.ClassifierSettings
name: distilbert
encoder: distilbert/distilbert-base-uncased
max_length: 128
epochs: 2
min_steps: 500
patience: null
batch_size: 32
lr: 5e-5
warmup: 0.1
weight_decay: 0.01
clip: 1.0
