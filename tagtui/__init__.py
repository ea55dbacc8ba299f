"""A fast, accurate part-of-speech tagger."""
