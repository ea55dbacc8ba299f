"""Reader to engine to writer."""
