"""Judging and planning trials. Writes nothing."""
