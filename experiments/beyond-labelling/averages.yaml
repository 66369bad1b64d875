- title: 250 labels, averaged over the corpora and pools
  where: {budget: [250]}
  metrics: [intent_acc]
  against: &arms [random, margin, badge, herding]
- title: 250 labels, even pools
  where: {budget: [250], pool: [even]}
  metrics: [intent_acc]
  against: *arms
- title: 250 labels, skewed pools with missing intents
  where: {budget: [250], pool: [skewed]}
  metrics: [intent_acc]
  against: *arms
- title: 250 labels, pools half out of scope
  where: {budget: [250], pool: [out_of_scope]}
  metrics: [intent_acc]
  against: *arms
- title: 500 random labels, averaged over the corpora and pools
  where: {budget: [500]}
  metrics: [intent_acc]
  against: [none]
- title: 1,000 random labels, averaged over the corpora and pools
  where: {budget: [1000]}
  metrics: [intent_acc]
  against: [none]
