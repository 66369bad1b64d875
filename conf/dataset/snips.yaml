# nlusift run -m dataset=snips model=distilbert split=base selection=none,greedy,diversity
# Snips (Coucke et al. 2018): 7 intents, with slots.
_target_: nlusift.data.corpora.benchmarks.BenchmarkSettings
name: snips
picks: 82
shifted: false  # true adds the test sets rewrites and misspellings, and validates on 700 training rows
