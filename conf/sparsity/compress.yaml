# nlusift run dataset=atis model=slot_gated sparsity=compress sparsity.size=200
_target_: nlusift.sparsity.settings.CompressSettings
name: compress
size: null  # how many vectors to keep; null searches for the fewest within max_loss
max_loss: 0.01  # of intent accuracy and of slot F1, on validation
shared: 32  # how many of them, up to an eighth, serve groups of pruned words
refit: 0.33
ranking: frequency  # of a transformer's subword tokens; or group_lasso
