# nlusift run dataset=atis model=att_birnn
_target_: nlusift.models.settings.AttBiRnnSettings
name: att_birnn
joint: true
embedding_size: 128
hidden_size: 128
dropout: 0.5
slot_weight: 4.0
max_length: 128
epochs: null  # null: as many as make steps + steps_per_intent × intents, within the two bounds
steps: 2400
steps_per_intent: 0
min_epochs: 1
max_epochs: 40
patience: null
batch_size: 32
lr: 1e-2
warmup: 0.02
weight_decay: 0.1
clip: 5.0
