"""The descriptors and the classifier of cut clips, as scikit-learn estimators."""
