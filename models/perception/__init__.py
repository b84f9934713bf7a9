"""From a source's frames to the people in them, and the choice of whom to follow."""
