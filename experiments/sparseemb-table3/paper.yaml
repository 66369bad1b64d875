# Slot-Gated, intent only and with full attention, without and with SparseEmb.
source: Shen et al., Table 3
settings:
  dataset.shifted: [false]
  model.embedding_size: [64]
  model.hidden_size: [64]
  split.name: [all]
notes:
  - The paper's SparseEmb figures stand beside both sparse_emb_paper and sparse_emb. Verdicts rest on sparse_emb_paper.
  - The paper calls Int-Slot-Gated an intent classifier, but its unpruned figures equal those of Goo et al.'s joint
    model with intent attention. They stand beside both.
figures:
  - datasets: [atis]
    models: [slot_gated-int, slot_gated-intent_attention]
    arms: [none]
    values: {test: {intent_acc: 0.9411}}
  - datasets: [atis]
    models: [slot_gated]
    arms: [none]
    values: {test: {intent_acc: 0.9362, slot_f1: 0.9481}}
  - datasets: [atis]
    models: [slot_gated-int, slot_gated-intent_attention]
    arms: [sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9462, useful_vocab: 0.771}}
  - datasets: [atis]
    models: [slot_gated]
    arms: [sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9429, slot_f1: 0.9354, useful_vocab: 0.715}}
  - datasets: [snips]
    models: [slot_gated-int, slot_gated-intent_attention]
    arms: [none]
    values: {test: {intent_acc: 0.9684}}
  - datasets: [snips]
    models: [slot_gated]
    arms: [none]
    values: {test: {intent_acc: 0.9703, slot_f1: 0.8882}}
  - datasets: [snips]
    models: [slot_gated-int, slot_gated-intent_attention]
    arms: [sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9743, useful_vocab: 0.339}}
  - datasets: [snips]
    models: [slot_gated]
    arms: [sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9786, slot_f1: 0.8345, useful_vocab: 0.239}}
claims:
  - text: SparseEmb raises intent accuracy
    expect: better
    arms: [sparse_emb_paper]
    metrics: [intent_acc]
  - text: SparseEmb keeps no more of the vocabulary than the paper reports
    expect: reaches
    arms: [sparse_emb_paper]
    metrics: [useful_vocab]
  - text: SparseEmb costs less than 10 points of slot F1
    expect: holds
    tolerance: 0.1
    arms: [sparse_emb_paper]
    metrics: [slot_f1]
  - text: The unpruned models reach the paper's scores, to within a point
    expect: reaches
    tolerance: 0.01
    arms: [none]
    metrics: [intent_acc, slot_f1]
