"""Faults planted in a throwaway copy of a study, to measure its gates and its reviewers."""
