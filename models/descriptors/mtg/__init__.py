"""Descriptors of skeleton motion, built on 3DMTG."""
