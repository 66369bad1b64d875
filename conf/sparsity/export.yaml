# nlusift run dataset=hwu64 dataset.shots=10 model=sentence sparsity=export sparsity.layers=3
# One given export, scored like any model. It distils on the training rows and the pool's texts.
_target_: nlusift.export.settings.ExportSettings
name: export
layers: null  # null keeps all layers, and distils nothing
trim: true  # the vocabulary; a distilled model's always is
steps: 1000
