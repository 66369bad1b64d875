# Att-BiRNN, intent only and joint, without and with SparseEmb.
source: Shen et al., Table 2
settings:
  dataset.shifted: [false]
  model.embedding_size: [128]
  model.hidden_size: [128]
  split.name: [all]
  sparsity.keep: [0.325, 0.582, 0.064, 0.166]
notes:
  - The paper's layout and the verdicts rest on sparse_emb_sized, whose λ is searched to give the paper's vocabulary size.
  - sparse_emb_paper takes λ by our reading of the paper's rule, which keeps far fewer words than the paper reports.
  - On ATIS the paper's Att-BiRNN accuracy stands beside intent_acc_any, the nearer protocol.
figures:
  - datasets: [atis]
    models: [att_birnn-int]
    arms: [none]
    values: {test: {intent_acc_any: 0.9765}}
  - datasets: [atis]
    models: [att_birnn]
    arms: [none]
    values: {test: {intent_acc_any: 0.9821, slot_f1: 0.9598}}
  - datasets: [atis]
    models: [att_birnn-int]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc_any: 0.9787, useful_vocab: 0.325}}
  - datasets: [atis]
    models: [att_birnn]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc_any: 0.9791, slot_f1: 0.9072, useful_vocab: 0.582}}
  - datasets: [snips]
    models: [att_birnn-int]
    arms: [none]
    values: {test: {intent_acc: 0.9723}}
  - datasets: [snips]
    models: [att_birnn]
    arms: [none]
    values: {test: {intent_acc: 0.9755, slot_f1: 0.8778}}
  - datasets: [snips]
    models: [att_birnn-int]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9712, useful_vocab: 0.064}}
  - datasets: [snips]
    models: [att_birnn]
    arms: [sparse_emb_sized, sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9827, slot_f1: 0.7820, useful_vocab: 0.166}}
claims:
  - text: SparseEmb keeps intent accuracy comparable, read as within a point
    expect: holds
    tolerance: 0.01
    arms: [sparse_emb_sized]
    metrics: [intent_acc, intent_acc_any]
  - text: SparseEmb raises the intent-only model's accuracy on ATIS
    expect: better
    datasets: [atis]
    models: [att_birnn-int]
    arms: [sparse_emb_sized]
    metrics: [intent_acc_any]
  - text: SparseEmb raises the joint model's intent accuracy on Snips
    expect: better
    datasets: [snips]
    models: [att_birnn]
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
    metrics: [intent_acc, intent_acc_any, slot_f1]
rows:
  Int-Att-BiRNN: {models: [att_birnn-int], arms: [none], test_sets: [test]}
  Joint-Att-BiRNN: {models: [att_birnn], arms: [none], test_sets: [test]}
  Int-Att-BiRNN-SparseEmb: {models: [att_birnn-int], arms: [sparse_emb_sized], test_sets: [test]}
  Joint-Att-BiRNN-SparseEmb: {models: [att_birnn], arms: [sparse_emb_sized], test_sets: [test]}
columns:
  ATIS intent: {datasets: [atis], metrics: [intent_acc_any]}
  ATIS slots: {datasets: [atis], metrics: [slot_f1]}
  ATIS vocabulary: {datasets: [atis], metrics: [useful_vocab]}
  Snips intent: {datasets: [snips], metrics: [intent_acc]}
  Snips slots: {datasets: [snips], metrics: [slot_f1]}
  Snips vocabulary: {datasets: [snips], metrics: [useful_vocab]}
overlaps:
  - title: Intent errors before and after pruning (Table 4)
    arms:
      unpruned: {models: [att_birnn-int], arms: [none]}
      pruned: {models: [att_birnn-int], arms: [sparse_emb_sized]}
    paper: {atis: 0.387, snips: 0.172}
  - title: Intent errors after pruning, without and with slot filling (Table 5)
    arms:
      intent-only: {models: [att_birnn-int], arms: [sparse_emb_sized]}
      joint: {models: [att_birnn], arms: [sparse_emb_sized]}
  - title: Intent errors before and after pruning by the rule, which keeps fewer words (Table 4)
    arms:
      unpruned: {models: [att_birnn-int], arms: [none]}
      pruned: {models: [att_birnn-int], arms: [sparse_emb_paper]}
    paper: {atis: 0.387, snips: 0.172}
  - title: Intent errors after pruning by the rule, without and with slot filling (Table 5)
    arms:
      intent-only: {models: [att_birnn-int], arms: [sparse_emb_paper]}
      joint: {models: [att_birnn], arms: [sparse_emb_paper]}
