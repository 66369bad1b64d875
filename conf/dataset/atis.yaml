# nlusift run dataset=atis model=slot_gated sparsity=sparse_emb
# ATIS (Hemphill et al. 1990): flight queries, with slots.
_target_: nlusift.data.corpora.benchmarks.BenchmarkSettings
name: atis
picks: null
shifted: false  # true adds the test sets rewrites and misspellings
