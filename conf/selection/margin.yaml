# nlusift run dataset=demo split=base selection=margin selection.n=50
_target_: nlusift.selection.strategies.margin.Margin
name: margin
n: null  # the number of picks; null leaves it to the run
per_class: false  # true shares the picks among classes in proportion to the pool
