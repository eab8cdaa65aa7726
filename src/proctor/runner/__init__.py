"""Workspaces, prompts and processes. Knows no ledger."""
