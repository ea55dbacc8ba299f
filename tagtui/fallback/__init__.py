"""Help with unknown words, from outside the model."""
