# nlusift run dataset=atis dataset.shifted=true model=slot_gated sparsity=word_dropout
defaults: [robust, _self_]
name: word_dropout
near_words: false
rewriting: {blank_rare: 0, misread: 0, swap: 0, insert: 0, delete: 0, move: 0}
