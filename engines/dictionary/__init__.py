"""Word lists from outside the training corpus, and how they narrow a word's proposals."""
