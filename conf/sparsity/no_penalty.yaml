# nlusift run dataset=atis model=slot_gated sparsity=no_penalty
defaults: [sparse_emb, _self_]
name: no_penalty
lam: 0
