# The defect rate of an A/B test relative to its control, overall and in two domains.
source: Schroedl et al., Table 4
private_data: true
notes:
  - The paper's figures are from a live A/B test. Ours are a stand-in, from simulated traffic.
  - The paper does not say which strategy its treatment used, so its figures stand beside both.
  - For the paper's General domain (devices, volume) we take MASSIVE's iot and audio, and for Information its qa.
  - A * on a paper's figure is its own mark of p < 0.05. Its unmarked figures are not judged.
figures:
  - arms: [greedy, diversity]
    significant: [traffic, traffic_tail, general_tail, information, information_tail]
    values:
      traffic: {defect_rate_relative: -0.0123}
      traffic_tail: {defect_rate_relative: -0.0096}
      general: {defect_rate_relative: -0.0027}
      general_tail: {defect_rate_relative: -0.0132}
      information: {defect_rate_relative: -0.0104}
      information_tail: {defect_rate_relative: -0.0164}
subsets:
  general: {of: traffic, domains: [iot, audio]}
  general_tail: {of: traffic_tail, domains: [iot, audio]}
  information: {of: traffic, domains: [qa]}
  information_tail: {of: traffic_tail, domains: [qa]}
claims:
  - text: The picks lower the defect rate
    expect: better
    arms: [greedy, diversity]
    test_sets: [traffic, traffic_tail, general, general_tail, information, information_tail]
    metrics: [defect_rate_relative]
rows:
  all, greedy: {arms: [greedy], test_sets: [traffic, general, information]}
  tail, greedy: {arms: [greedy], test_sets: [traffic_tail, general_tail, information_tail]}
  all, diversity: {arms: [diversity], test_sets: [traffic, general, information]}
  tail, diversity: {arms: [diversity], test_sets: [traffic_tail, general_tail, information_tail]}
columns:
  overall: {test_sets: [traffic, traffic_tail], metrics: [defect_rate_relative]}
  general: {test_sets: [general, general_tail], metrics: [defect_rate_relative]}
  information: {test_sets: [information, information_tail], metrics: [defect_rate_relative]}
