"""Descriptors, classifiers, spotting and training: from frames to scores and actions."""
