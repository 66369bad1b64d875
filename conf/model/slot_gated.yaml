# nlusift run dataset=atis model=slot_gated
_target_: nlusift.models.settings.SlotGatedSettings
name: slot_gated
joint: true
embedding_size: 64
hidden_size: 64
dropout: 0.5
slot_weight: 1.0
max_length: 128
epochs: 8
min_steps: 0
patience: null
batch_size: 32
lr: 5e-3
warmup: 0.02
weight_decay: 0.0
clip: 5.0
attention: full  # or intent
