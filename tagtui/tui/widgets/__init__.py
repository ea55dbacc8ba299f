"""Widgets only display: screens give them what to show."""
