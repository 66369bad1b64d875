# nlusift run dataset=massive model=ic_ner
_target_: nlusift.models.settings.IcNerSettings
name: ic_ner
encoder: sentence-transformers/all-MiniLM-L6-v2
max_length: 128
epochs: null  # null: as many as make steps + steps_per_intent × intents, within the two bounds
steps: 600
steps_per_intent: 10
min_epochs: 4
max_epochs: 100
patience: 3
batch_size: 32
lr: 1e-4
warmup: 0.1
weight_decay: 0.01
clip: 1.0
head_size: 256
head_lr: 1e-3
dropout: 0.1
