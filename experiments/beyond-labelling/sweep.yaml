# nlusift reproduce beyond-labelling tracking=none
title: Which rows to label, from three rows an intent and a pool without labels
notes:
  - All of a job's labels are asked for in one round, from the base model.
  - The pool has 4,000 rows, or 2,200 where half are out of scope. Those are CLINC150's out-of-scope requests.
  - Accuracy is on the corpus's own test set, which has every intent and nothing out of scope.
scales:
  cpu:
    notes:
      - The model is logistic regression on frozen all-MiniLM-L6-v2. scale=paper fine-tunes it, as model=sentence.
    sweeps:
      - >-
        seed=range(10) dataset=banking77,clinc150,hwu64 split=labelling split.traffic=even,skewed,out_of_scope
        split.valid_size=150 model=frozen model.encoder=sentence-transformers/all-MiniLM-L6-v2 model.share_encoder=true
        selection=none,random,margin,badge,herding,guarded selection.n=250
      - >-
        seed=range(10) dataset=banking77,clinc150,hwu64 split=labelling split.traffic=even,skewed,out_of_scope
        split.valid_size=150 model=frozen model.encoder=sentence-transformers/all-MiniLM-L6-v2 model.share_encoder=true
        selection=random selection.n=500,1000
  paper:
    sweeps:
      - >-
        seed=range(10) dataset=banking77,clinc150,hwu64 split=labelling split.traffic=even,skewed,out_of_scope
        split.valid_size=150 model=sentence
        selection=none,random,margin,badge,herding,guarded selection.n=250
      - >-
        seed=range(10) dataset=banking77,clinc150,hwu64 split=labelling split.traffic=even,skewed,out_of_scope
        split.valid_size=150 model=sentence selection=random selection.n=500,1000
