# nlusift run dataset=demo split=base selection=greedy selection.n=50
_target_: nlusift.selection.strategies.greedy.Greedy
name: greedy
n: null  # the number of picks; null leaves it to the run
per_class: false  # true shares the picks among classes in proportion to the pool
count_repeats: false  # true counts a word each time it occurs in a row
