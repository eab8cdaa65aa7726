"""The checks that a gate can name: (options, evidence) -> findings."""
