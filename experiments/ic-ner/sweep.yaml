# nlusift reproduce ic-ner
title: The joint IC-NER model on Snips, ATIS and MASSIVE
notes:
  - Snips and ATIS use DistilBERT, and MASSIVE uses MiniLM. Neither paper has these figures.
scales:
  cpu: &all
    sweeps:
      - dataset=snips,atis model=ic_ner model.encoder=distilbert/distilbert-base-uncased seed=range(5)
      - dataset=massive model=ic_ner seed=range(5)
  paper: *all
