# nlusift run dataset=demo split=base selection=random selection.n=50
_target_: nlusift.selection.strategies.random.Random
name: random
n: null  # the number of picks; null leaves it to the run
per_class: false  # true shares the picks among classes in proportion to the pool
