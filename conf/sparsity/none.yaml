# nlusift run sparsity=none
_target_: nlusift.sparsity.settings.SparsitySettings
name: none
