"""The append-only, hash-chained list of events that is a study's only state."""
