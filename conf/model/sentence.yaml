# nlusift run dataset=files dataset.train=nlu.yml model=sentence
_target_: nlusift.models.settings.SentenceSettings
name: sentence
encoder: auto  # all-MiniLM-L6-v2 for English, else a multilingual one; or any sentence encoder's name or folder
prompt: null  # null: the encoder's own
max_length: 128
epochs: null  # null: as many as make steps (slot_steps where slots are marked), within the two bounds
steps: 60
slot_steps: 300
min_epochs: 4
max_epochs: 60
batch_size: 32
lr: 1e-4
head_lr: 1e-3
scale: 12
label_smoothing: 0.05
warmup: 0.1
weight_decay: 0.01
clip: 1.0
