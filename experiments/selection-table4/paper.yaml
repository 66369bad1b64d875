# The defect rate of an A/B test relative to its control: the column Overall.
source: Schroedl et al., Table 4
private_data: true
notes:
  - The paper's figures are from a live A/B test. Ours are a stand-in, from simulated traffic.
  - The paper does not say which strategy its treatment used, so its figures stand beside both.
figures:
  - arms: [greedy, diversity]
    values: {traffic: {defect_rate_relative: -0.0123}, traffic_tail: {defect_rate_relative: -0.0096}}
claims:
  - text: The picks lower the defect rate
    expect: better
    arms: [greedy, diversity]
    test_sets: [traffic, traffic_tail]
    metrics: [defect_rate_relative]
