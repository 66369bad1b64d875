# nlusift run dataset=demo split=base split.noise=0.2 selection=clean
_target_: nlusift.selection.strategies.clean.Clean
name: clean
n: null  # unused, so that one selection.n= serves every arm of a sweep
per_class: false  # likewise
shortlist: 20000  # a larger pool is judged in random parts of this size
encoder: null  # says which texts are alike: null is the model's own; or auto, a name or a folder
