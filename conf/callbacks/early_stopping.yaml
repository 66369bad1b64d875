# nlusift run model=slot_gated callbacks=early_stopping callbacks.early_stopping.patience=2
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: valid/intent_acc
  mode: max
  patience: 3
  min_delta: 0.0
