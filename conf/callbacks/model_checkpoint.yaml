# nlusift run model=slot_gated 'callbacks=[early_stopping,model_checkpoint]'
model_checkpoint:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  dirpath: null  # null: checkpoints/STAGE in the run's folder
  monitor: valid/intent_acc
  mode: max
  save_top_k: 1
  save_last: true
