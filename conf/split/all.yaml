# nlusift run dataset=demo split=all
# Train on every training row. There is a pool only if the dataset brings one.
_target_: nlusift.data.splits.SplitSettings
name: all
size: null
