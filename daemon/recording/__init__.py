"""Saving what a source delivers: whole, or as takes of one gesture."""
