# Att-BiRNN, intent only and joint, without and with SparseEmb.
source: Shen et al., Table 2
settings:
  dataset.shifted: [false]
  model.embedding_size: [128]
  model.hidden_size: [128]
  split.name: [all]
notes:
  - The paper's SparseEmb figures stand beside both sparse_emb_paper and sparse_emb. Verdicts rest on sparse_emb_paper.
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
    arms: [sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc_any: 0.9787, useful_vocab: 0.325}}
  - datasets: [atis]
    models: [att_birnn]
    arms: [sparse_emb_paper, sparse_emb]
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
    arms: [sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9712, useful_vocab: 0.064}}
  - datasets: [snips]
    models: [att_birnn]
    arms: [sparse_emb_paper, sparse_emb]
    values: {test: {intent_acc: 0.9827, slot_f1: 0.7820, useful_vocab: 0.166}}
claims:
  - text: SparseEmb keeps intent accuracy comparable, read as within a point
    expect: holds
    tolerance: 0.01
    arms: [sparse_emb_paper]
    metrics: [intent_acc, intent_acc_any]
  - text: SparseEmb raises the intent-only model's accuracy on ATIS
    expect: better
    datasets: [atis]
    models: [att_birnn-int]
    arms: [sparse_emb_paper]
    metrics: [intent_acc_any]
  - text: SparseEmb raises the joint model's intent accuracy on Snips
    expect: better
    datasets: [snips]
    models: [att_birnn]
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
    metrics: [intent_acc, intent_acc_any, slot_f1]
