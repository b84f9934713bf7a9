"""Measuring a model on labelled recordings."""
