# The corpora's statistics, as counts.
source: Shen et al., Table 1
settings:
  model.name: []  # no run that trains a model is this experiment
figures:
  - datasets: [atis]
    arms: [none]
    values: {corpus: {vocabulary: 722, slots: 127, intents: 18, train: 4478, valid: 500, test: 893}}
  - datasets: [snips]
    arms: [none]
    values: {corpus: {vocabulary: 11241, slots: 72, intents: 7, train: 13084, valid: 700, test: 700}}
claims:
  - text: The corpora are the paper's
    expect: equals
    arms: [none]
    test_sets: [corpus]
    metrics: [vocabulary, slots, intents, train, valid, test]
