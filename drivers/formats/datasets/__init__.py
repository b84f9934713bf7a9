"""The files of public data sets."""
