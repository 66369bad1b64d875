# nlusift run dataset=files dataset.train=nlu.yml model=sentence
_target_: nlusift.models.settings.SentenceSettings
name: sentence
encoder: auto  # all-MiniLM-L6-v2 for English, else a multilingual one; or any sentence encoder's name or folder
prompt: null  # null: the encoder's own
max_length: 128
epochs: null  # null: as many as make steps (slot_steps where slots are marked), within the two bounds
steps: 120
slot_steps: 300
min_epochs: 4
max_epochs: 30
batch_size: 32
lr: 1e-4
head_lr: 1e-3
scale: 12
label_smoothing: 0.05
dropout: 0
typos: 0.2  # the share of rows that get a typo in each pass
adversarial: 0.3  # how far each row's embeddings are moved against the model; 0 takes two fifths off the time
warmup: 0.1
weight_decay: 0.01
clip: 1.0
