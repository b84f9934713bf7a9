"""Skeletons in delimited text: kinact's own CSV, and other programs' exports."""
