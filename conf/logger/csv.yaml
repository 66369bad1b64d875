# nlusift run model=slot_gated logger=csv
csv:
  _target_: pytorch_lightning.loggers.CSVLogger
  save_dir: null  # null: logs/ in the run's folder
