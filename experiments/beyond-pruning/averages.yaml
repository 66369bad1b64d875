- title: At half of the paper's vocabulary, averaged over the four cells
  where: {arm: [none, frequency, compress], sparsity.size: [207, 254, 916, 1319], sparsity.shared: [32]}
  metrics: &metrics [intent_acc, slot_f1]
  against: &arms [none, frequency]
- title: The same with no shared vectors
  where: {arm: [compress], sparsity.shared: [0]}
  metrics: *metrics
  against: *arms
- title: At an eighth of the paper's vocabulary
  where: {arm: [frequency, compress], sparsity.size: [51, 63, 229, 329]}
  metrics: *metrics
  against: *arms
