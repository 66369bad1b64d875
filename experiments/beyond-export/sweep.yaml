# nlusift reproduce beyond-export
title: Accuracy against size for exports of the ten-shot sentence model
notes:
  - The size is that of the export's folder, as a share of the teacher's weights in 32 bits (91 MB).
  - An export with layers=null is not distilled; with trim=false it is the teacher in 8 bits.
  - Exports and robust distil on the ten-shot rows and the unlabelled texts of the other training rows, which the teacher never saw.
  - The typos are simulated, and of other kinds than either model trained on.
scales:
  cpu:
    sweeps:
      - dataset=clinc150,hwu64,banking77 dataset.shots=10 dataset.typos=true model=sentence sparsity=none,export sparsity.layers=3
      - dataset=hwu64 dataset.shots=10 dataset.typos=true model=sentence sparsity=export sparsity.layers=null,2
      - dataset=hwu64 dataset.shots=10 dataset.typos=true model=sentence sparsity=export sparsity.trim=false
      - dataset=hwu64 dataset.shots=10 dataset.typos=true model=sentence sparsity=robust,compress sparsity.size=2200,2600 sparsity.ranking=frequency,group_lasso
  paper:
    sweeps:
      - dataset=clinc150,hwu64,banking77 dataset.shots=10 dataset.typos=true model=sentence sparsity=none,export sparsity.layers=null,4,3,2,1 seed=range(5)
      - dataset=clinc150,hwu64,banking77 dataset.shots=10 dataset.typos=true model=sentence sparsity=export sparsity.trim=false seed=range(5)
      - dataset=clinc150,hwu64,banking77 dataset.shots=10 dataset.typos=true model=sentence sparsity=robust,compress sparsity.size=2200,2600 sparsity.ranking=frequency,group_lasso seed=range(5)
