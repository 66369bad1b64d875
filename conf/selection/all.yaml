# nlusift run dataset=demo split=base selection=all
_target_: nlusift.selection.strategies.all.All
name: all
n: null  # unused, so that one selection.n= serves every arm of a sweep
per_class: false  # likewise
