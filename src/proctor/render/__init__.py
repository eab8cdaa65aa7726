"""Verdicts, findings and events as text and JSON."""
