# nlusift run dataset=files dataset.train=nlu.yml dataset.pool=logged.csv selection=guarded selection.n=100
# Your own files, in any format that nlusift reads. Without a test file, rows are held out of train for the estimate.
defaults: [_self_, {override /model@_global_.model: sentence}]
_target_: nlusift.data.corpora.files.FilesSettings
name: files
picks: null
train: ???
valid: null
test: null
pool: null
columns:  # needed only where a column has an unusual name
  text: null
  intent: null
  domain: null
  slots: null
  sheet: null
