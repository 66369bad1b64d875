# nlusift run dataset=demo split=all
# Train on every training row. There is a pool only if the dataset brings one.
_target_: nlusift.data.splits.SplitSettings
name: all
size: null
pool_size: null  # a number cuts the pool down to a sample
valid_size: null  # likewise
explained: null  # validation rows set apart for attribution; null attributes the rows that also choose the weights
noise: 0  # the share of the pool that gets a confusable wrong label
