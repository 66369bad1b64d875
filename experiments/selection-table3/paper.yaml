# SemER relative to the baseline, on all utterances and on the tail.
source: Schroedl et al., Table 3
private_data: true
notes:
  - The paper's figures are from private traffic, with picks of 0.05% of the training set. Ours are a stand-in.
  - A * on a paper's figure is its own mark of p < 0.05. Its unmarked figures are not judged.
figures:
  - {arms: [all], significant: [test, tail], values: {test: {semer_relative: 0.0174}, tail: {semer_relative: 0.0313}}}
  - {arms: [greedy], significant: [tail], values: {test: {semer_relative: -0.0027}, tail: {semer_relative: -0.0045}}}
  - {arms: [diversity], significant: [tail], values: {test: {semer_relative: -0.0013}, tail: {semer_relative: -0.0033}}}
claims:
  - text: Adding the whole weakly labelled pool raises SemER
    expect: worse
    arms: [all]
    test_sets: [test, tail]
    metrics: [semer_relative]
  - text: Greedy and diversity picks lower SemER
    expect: better
    arms: [greedy, diversity]
    test_sets: [test, tail]
    metrics: [semer_relative]
  - text: Greedy picks do better than diversity picks
    expect: better
    arms: [greedy]
    against: diversity
    test_sets: [test, tail]
    metrics: [semer_relative]
rows:
  WSL (no filtering): {arms: [all], metrics: [semer_relative]}
  WSL-IG (greedy): {arms: [greedy], metrics: [semer_relative]}
  WSL-IG (diversity): {arms: [diversity], metrics: [semer_relative]}
  random picks: {arms: [random], metrics: [semer_relative]}
columns:
  all, traffic pool: {pools: [traffic], test_sets: [test]}
  tail, traffic pool: {pools: [traffic], test_sets: [tail]}
  all, SLURP's pool: {pools: [slurp], test_sets: [test]}
  tail, SLURP's pool: {pools: [slurp], test_sets: [tail]}
