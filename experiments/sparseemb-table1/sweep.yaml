# nlusift reproduce sparseemb-table1
title: "Shen et al., Table 1: statistics of ATIS and Snips"
trains: false
scales:
  cpu: &counts
    sweeps:
      - dataset=atis,snips tracking=none
  paper: *counts
