# The corpora's statistics, as counts. Their records name no model.
source: Shen et al., Table 1
figures:
  - datasets: [atis]
    models: [""]
    arms: [none]
    values: {corpus: {vocabulary: 722, slots: 127, intents: 18, train: 4478, valid: 500, test: 893}}
  - datasets: [snips]
    models: [""]
    arms: [none]
    values: {corpus: {vocabulary: 11241, slots: 72, intents: 7, train: 13084, valid: 700, test: 700}}
claims:
  - text: The corpora are the paper's
    expect: equals
    arms: [none]
    test_sets: [corpus]
    metrics: [vocabulary, slots, intents, train, valid, test]
rows:
  vocabulary size: {metrics: [vocabulary]}
  slots: {metrics: [slots]}
  intents: {metrics: [intents]}
  training set: {metrics: [train]}
  validation set: {metrics: [valid]}
  test set: {metrics: [test]}
columns:
  ATIS: {datasets: [atis]}
  Snips: {datasets: [snips]}
