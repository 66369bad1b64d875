# nlusift run dataset=banking77 model=frozen split=labelling selection=guarded selection.n=250
# A few rows an intent, and a pool whose labels are hidden until a row is picked.
_target_: nlusift.data.labelling.LabellingSplit
name: labelling
shots: 3
traffic: even  # skewed: Zipf's law, and a fifth of the intents unseen; out_of_scope: half are CLINC150's such rows
pool_size: 4000  # at most 2,200 with out_of_scope
valid_size: null  # a number cuts the validation set down to a sample
