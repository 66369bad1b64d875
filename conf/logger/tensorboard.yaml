# nlusift run model=slot_gated logger=tensorboard
# It needs: pip install tensorboard
tensorboard:
  _target_: pytorch_lightning.loggers.TensorBoardLogger
  save_dir: null  # null: logs/ in the run's folder
