"""A screen for each view, and the dialogs."""
