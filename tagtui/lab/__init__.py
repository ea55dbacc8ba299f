"""Scoring and experiments."""
