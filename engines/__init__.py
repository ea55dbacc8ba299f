"""The tagging methods, and the parts that they share."""
