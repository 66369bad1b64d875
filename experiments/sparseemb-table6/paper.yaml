# Joint models trained on standard and on sanitised data.
source: Shen et al., Table 6
private_data: true
notes:
  - The paper's figures are from a private crowd-written test set. The public rewrites are a stand-in for it, so compare
    the differences and not the levels.
figures:
  - datasets: [atis]
    models: [att_birnn]
    arms: [none]
    values: {rewrites: {intent_acc_any: 0.8383, slot_f1: 0.7924}}
  - datasets: [atis]
    models: [att_birnn]
    arms: [sanitize]
    values: {rewrites: {intent_acc_any: 0.8634, slot_f1: 0.8265}}
  - datasets: [snips]
    models: [att_birnn]
    arms: [none]
    values: {rewrites: {intent_acc: 0.8214, slot_f1: 0.6823}}
  - datasets: [snips]
    models: [att_birnn]
    arms: [sanitize]
    values: {rewrites: {intent_acc: 0.8565, slot_f1: 0.7275}}
  - datasets: [atis]
    models: [slot_gated]
    arms: [none]
    values: {rewrites: {intent_acc: 0.8154, slot_f1: 0.7739}}
  - datasets: [atis]
    models: [slot_gated]
    arms: [sanitize]
    values: {rewrites: {intent_acc: 0.8443, slot_f1: 0.8064}}
  - datasets: [snips]
    models: [slot_gated]
    arms: [none]
    values: {rewrites: {intent_acc: 0.8132, slot_f1: 0.6768}}
  - datasets: [snips]
    models: [slot_gated]
    arms: [sanitize]
    values: {rewrites: {intent_acc: 0.8323, slot_f1: 0.7047}}
claims:
  - text: Sanitisation improves scores on newly written utterances
    expect: better
    test_sets: [rewrites]
    arms: [sanitize]
    metrics: [intent_acc, intent_acc_any, slot_f1]
  - text: Sanitisation improves scores on the standard test set (the abstract; no figure is given)
    expect: better
    arms: [sanitize]
    metrics: [intent_acc, intent_acc_any, slot_f1]
rows:
  Att-BiRNN, ATIS, standard: {models: [att_birnn], datasets: [atis], arms: [none], metrics: [intent_acc_any, slot_f1]}
  Att-BiRNN, ATIS, sanitised: {models: [att_birnn], datasets: [atis], arms: [sanitize], metrics: [intent_acc_any, slot_f1]}
  Att-BiRNN, Snips, standard: {models: [att_birnn], datasets: [snips], arms: [none], metrics: [intent_acc, slot_f1]}
  Att-BiRNN, Snips, sanitised: {models: [att_birnn], datasets: [snips], arms: [sanitize], metrics: [intent_acc, slot_f1]}
  Slot-Gated, ATIS, standard: {models: [slot_gated], datasets: [atis], arms: [none], metrics: [intent_acc, slot_f1]}
  Slot-Gated, ATIS, sanitised: {models: [slot_gated], datasets: [atis], arms: [sanitize], metrics: [intent_acc, slot_f1]}
  Slot-Gated, Snips, standard: {models: [slot_gated], datasets: [snips], arms: [none], metrics: [intent_acc, slot_f1]}
  Slot-Gated, Snips, sanitised: {models: [slot_gated], datasets: [snips], arms: [sanitize], metrics: [intent_acc, slot_f1]}
columns:
  intent: {test_sets: [rewrites], metrics: [intent_acc, intent_acc_any]}
  slots: {test_sets: [rewrites], metrics: [slot_f1]}
