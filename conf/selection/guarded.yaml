# nlusift run dataset=demo split=base selection=guarded selection.n=50
_target_: nlusift.selection.strategies.guarded.Guarded
name: guarded
n: null  # the number of picks; null leaves it to the run
per_class: false  # true shares the picks among classes in proportion to the pool
shortlist: 20000  # of a larger pool, a random sample of this size is judged (or ten rows a pick)
encoder: null  # says which texts are alike: null is the model's own; or auto, a name or a folder
