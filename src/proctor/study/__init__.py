"""Reads a study from disk and hands it to the evaluator."""
