# nlusift run dataset=agnews model=bert_tiny
_target_: nlusift.models.settings.ClassifierSettings
name: bert_tiny
encoder: google/bert_uncased_L-2_H-128_A-2
max_length: 128
epochs: null  # null: as many as make steps + steps_per_intent × intents, within the two bounds
steps: 1500
steps_per_intent: 0
min_epochs: 1
max_epochs: 100
patience: null
batch_size: 32
lr: 3e-4
warmup: 0.1
weight_decay: 0.01
clip: 1.0
