"""Scripts that retrain the shipped weights. Run each as `python -m tools.NAME`."""
