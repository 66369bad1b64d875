# nlusift run dataset=files dataset.train=nlu.yml model=frozen
_target_: nlusift.models.settings.FrozenSettings
name: frozen
encoder: auto  # as for model=sentence
prompt: null
max_length: 128
inverse_penalty: 100  # scikit-learn's C
share_encoder: false  # true, for large sweeps: a process embeds each text once, and saved models hold no copy of the encoder
