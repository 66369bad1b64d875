# Accuracy as means of five seeds. The text makes the baseline the base model, and the caption a random selection.
source: Schroedl et al., Table 2
settings:
  split.noise: [0]
  split.pool_size: [null]
  dataset.name: [snips, agnews]
  dataset.shifted: [false]
  model.name: [distilbert]
  model.encoder: [distilbert/distilbert-base-uncased, distilbert-base-uncased]
  split.name: [base]
  split.size: [null]
notes:
  - The paper's baseline may be its base model or a random selection, so its figure stands beside both.
figures:
  - {datasets: [snips], arms: [none, random], budget: 82, values: {test: {intent_acc: 0.974}}}
  - {datasets: [snips], arms: [diversity], budget: 82, values: {test: {intent_acc: 0.976}}}
  - {datasets: [snips], arms: [greedy], budget: 82, values: {test: {intent_acc: 0.971}}}
  - {datasets: [snips], arms: [all], values: {test: {intent_acc: 0.978}}}
  - {datasets: [agnews, agnews_subset], arms: [none, random], budget: 64, values: {test: {intent_acc: 0.923}}}
  - {datasets: [agnews, agnews_subset], arms: [diversity], budget: 64, values: {test: {intent_acc: 0.929}}}
  - {datasets: [agnews, agnews_subset], arms: [greedy], budget: 64, values: {test: {intent_acc: 0.926}}}
  - {datasets: [agnews, agnews_subset], arms: [all], values: {test: {intent_acc: 0.942}}}
claims:
  - text: Diversity picks improve on the base model
    expect: better
    arms: [diversity]
    metrics: [intent_acc]
  - text: Diversity picks improve on random picks
    expect: better
    arms: [diversity]
    against: random
    metrics: [intent_acc]
  - text: Diversity picks do better than greedy picks
    expect: better
    arms: [diversity]
    against: greedy
    metrics: [intent_acc]
  - text: The whole pool improves on the base model
    expect: better
    arms: [all]
    metrics: [intent_acc]
  - text: The base and full models reach the paper's accuracy, to within half a point
    expect: reaches
    tolerance: 0.005
    arms: [none, all]
    metrics: [intent_acc]
rows:
  Snips: {datasets: [snips], test_sets: [test], metrics: [intent_acc]}
  AG News: {datasets: [agnews], test_sets: [test], metrics: [intent_acc]}
  AG News subset: {datasets: [agnews_subset], models: [distilbert], test_sets: [test], metrics: [intent_acc]}
  AG News subset, two-layer BERT: {datasets: [agnews_subset], models: [bert_tiny], test_sets: [test], metrics: [intent_acc]}
columns:
  baseline: {arms: [none]}
  random: {arms: [random]}
  diversity: {arms: [diversity]}
  greedy: {arms: [greedy]}
  full: {arms: [all]}
