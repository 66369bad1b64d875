# Slot-Gated, intent only and with full attention, without and with SparseEmb.
source: Shen et al., Table 3
settings:
  dataset.shifted: [false]
  model.embedding_size: [64]
  model.hidden_size: [64]
  split.name: [all]
  sparsity.keep: [0.771, 0.715, 0.339, 0.239]
notes:
  - The paper's layout and the verdicts rest on sparse_emb_sized, whose λ is searched to give the paper's vocabulary size.
  - sparse_emb_paper takes λ by our reading of the paper's rule, which keeps far fewer words than the paper reports.
  - The paper calls Int-Slot-Gated an intent classifier, but its unpruned figures equal those of Goo et al.'s joint
    model with intent attention. Ours is an intent classifier.
figures:
  - datasets: [atis]
    models: [slot_gated-int]
    arms: [none]
    values: {test: {intent_acc: 0.9411}}
  - datasets: [atis]
    models: [slot_gated]
    arms: [none]
    values: {test: {intent_acc: 0.9362, slot_f1: 0.9481}}
  - datasets: [atis]
    models: [slot_gated-int]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9462, useful_vocab: 0.771}}
  - datasets: [atis]
    models: [slot_gated]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9429, slot_f1: 0.9354, useful_vocab: 0.715}}
  - datasets: [snips]
    models: [slot_gated-int]
    arms: [none]
    values: {test: {intent_acc: 0.9684}}
  - datasets: [snips]
    models: [slot_gated]
    arms: [none]
    values: {test: {intent_acc: 0.9703, slot_f1: 0.8882}}
  - datasets: [snips]
    models: [slot_gated-int]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9743, useful_vocab: 0.339}}
  - datasets: [snips]
    models: [slot_gated]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9786, slot_f1: 0.8345, useful_vocab: 0.239}}
claims:
  - text: SparseEmb raises intent accuracy
    expect: better
    arms: [sparse_emb_sized]
    metrics: [intent_acc]
  - text: SparseEmb costs less than 10 points of slot F1
    expect: holds
    tolerance: 0.1
    arms: [sparse_emb_sized]
    metrics: [slot_f1]
  - text: The unpruned models reach the paper's scores, to within a point
    expect: reaches
    tolerance: 0.01
    arms: [none]
    metrics: [intent_acc, slot_f1]
rows:
  Int-Slot-Gated: {models: [slot_gated-int], arms: [none], test_sets: [test]}
  Full-Slot-Gated: {models: [slot_gated], arms: [none], test_sets: [test]}
  Int-Slot-Gated-SparseEmb: {models: [slot_gated-int], arms: [sparse_emb_sized], test_sets: [test]}
  Full-Slot-Gated-SparseEmb: {models: [slot_gated], arms: [sparse_emb_sized], test_sets: [test]}
columns:
  ATIS intent: {datasets: [atis], metrics: [intent_acc]}
  ATIS slots: {datasets: [atis], metrics: [slot_f1]}
  ATIS vocabulary: {datasets: [atis], metrics: [useful_vocab]}
  Snips intent: {datasets: [snips], metrics: [intent_acc]}
  Snips slots: {datasets: [snips], metrics: [slot_f1]}
  Snips vocabulary: {datasets: [snips], metrics: [useful_vocab]}
