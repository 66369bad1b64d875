# SemER relative to the baseline, on all utterances and on the tail.
source: Schroedl et al., Table 3
private_data: true
notes:
  - The paper's figures are from private traffic, with picks of 0.05% of the training set. Ours are a stand-in.
figures:
  - {arms: [all], values: {test: {semer_relative: 0.0174}, tail: {semer_relative: 0.0313}}}
  - {arms: [greedy], values: {test: {semer_relative: -0.0027}, tail: {semer_relative: -0.0045}}}
  - {arms: [diversity], values: {test: {semer_relative: -0.0013}, tail: {semer_relative: -0.0033}}}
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
