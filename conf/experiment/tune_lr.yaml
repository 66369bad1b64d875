# @package _global_
# nlusift run +experiment=tune_lr model=slot_gated
# Optuna's search for the learning rate, on validation accuracy.
defaults:
  - override /hydra/sweeper: optuna

optimized_metric: valid/intent_acc

hydra:
  sweeper:
    n_trials: 10
    params:
      model.lr: tag(log, interval(1e-5, 3e-2))
