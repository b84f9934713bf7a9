"""Depth images in files and folders."""
