- title: Clean pools, averaged over the corpora and budgets
  where: {pool: [""]}
  metrics: [intent_acc]
  against: &arms [none, random, margin, greedy, diversity]
- title: Noisy pools, averaged over the corpora and budgets
  where: {pool: [noisy, slurp]}
  metrics: [intent_acc]
  against: *arms
- title: Of those, SLURP's real noise alone
  where: {pool: [slurp]}
  metrics: [intent_acc]
  against: *arms
