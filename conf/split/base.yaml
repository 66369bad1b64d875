# nlusift run dataset=demo split=base selection=diversity
# Train on a seeded, stratified base set. The other training rows are the pool, unless the dataset brings one.
_target_: nlusift.data.splits.SplitSettings
name: base
size: null  # the paper's size, else half of the training rows
pool_size: null  # a number cuts the pool down to a sample
valid_size: null  # likewise
explained: null  # validation rows set apart for attribution; null attributes the rows that also choose the weights
noise: 0  # the share of the pool that gets a confusable wrong label
