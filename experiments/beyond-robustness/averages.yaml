- title: Rewrites and misspellings, averaged over both sets, models and corpora
  test_sets: [rewrites, misspellings]
  metrics: &metrics [slot_f1, intent_errors]
  against: &arms [none, word_dropout]
- title: Rewrites alone
  test_sets: [rewrites]
  metrics: *metrics
  against: *arms
- title: Misspellings alone
  test_sets: [misspellings]
  metrics: *metrics
  against: *arms
- title: The standard test sets
  metrics: [slot_f1, intent_acc]
  against: *arms
