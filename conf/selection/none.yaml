# nlusift run dataset=demo split=base selection=none
_target_: nlusift.selection.strategies.none.NoSelection
name: none
n: null  # unused, so that one selection.n= serves every arm of a sweep
per_class: false  # likewise
