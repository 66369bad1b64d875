# nlusift run dataset=demo split=base selection=diversity
# Train on a seeded, stratified base set. The other training rows are the pool, unless the dataset brings one.
_target_: nlusift.data.splits.SplitSettings
name: base
size: null  # the paper's size, else half of the training rows
