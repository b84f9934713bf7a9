"""A trained model, its file, and its way from one person's frames to their actions."""
