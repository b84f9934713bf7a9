"""Cross-validate on MSR-Action3D, always testing on unseen people: python cross_validate.py FOLDER"""

import sys

from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from kinact.drivers import load_dataset
from kinact.models import MTG, ActionClassifier

if len(sys.argv) != 2:
    sys.exit(__doc__)
data = load_dataset("msr-action3d", sys.argv[1])
print(f"{len(data)} clips of {len(set(data.labels))} actions")

for name, classifier in {
    "3DMTG and a linear SVM": make_pipeline(MTG(), LinearSVC()),
    "the default recipe": ActionClassifier(fps=data.fps),
}.items():
    scores = cross_val_score(
        classifier, data.clips, data.labels, groups=data.subjects, cv=GroupKFold(3), n_jobs=-1
    )
    print(f"{name}: {scores.mean():.1%} +- {scores.std():.1%}")
