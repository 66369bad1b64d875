# nlusift run dataset=demo model=slot_gated
# A synthetic corpus, generated from a grammar: no download.
_target_: nlusift.data.corpora.demo.DemoSettings
name: demo
picks: 100
pool: train  # or traffic: mined from traffic simulated on the rows outside the base set
