_target_: acme_nlu.strategy.Longest
name: longest
