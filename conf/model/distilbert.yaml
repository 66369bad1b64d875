# nlusift run dataset=snips model=distilbert
_target_: nlusift.models.settings.ClassifierSettings
name: distilbert
encoder: distilbert/distilbert-base-uncased
max_length: 128
epochs: null  # null: as many as make steps + steps_per_intent × intents, within the two bounds
steps: 0
steps_per_intent: 35
min_epochs: 1
max_epochs: 100
patience: null
batch_size: 32
lr: 5e-5
warmup: 0.1
weight_decay: 0.01
clip: 1.0
