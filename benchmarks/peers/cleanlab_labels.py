"""cleanlab's label quality scores, as its text tutorial makes them, with the regression's penalty cross-validated too.

Run by another environment's Python: cleanlab_labels.py IN.npz OUT.npz
"""

import sys

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, cross_val_predict

given = np.load(sys.argv[1])
embeddings, labels = given["embeddings"], given["labels"]
folds = list(GroupKFold(5, shuffle=True, random_state=0).split(labels, groups=given["groups"]))
tried = [
    cross_val_predict(LogisticRegression(C=c, max_iter=400), embeddings, labels, cv=folds, method="predict_proba")
    for c in (1, 10, 100)
]
probabilities = min(tried, key=lambda each: log_loss(labels, each))
np.savez(
    sys.argv[2],
    self_confidence=get_label_quality_scores(labels, probabilities),
    normalized_margin=get_label_quality_scores(labels, probabilities, method="normalized_margin"),
    flagged=find_label_issues(labels, probabilities, n_jobs=1),
)
