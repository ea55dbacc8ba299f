"""The rule language of `docs/rules.md`: parsed, compiled to bit operations, and matched."""
