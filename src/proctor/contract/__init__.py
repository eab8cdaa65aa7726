"""The rules of a study: YAML read into frozen models, and their lint."""
