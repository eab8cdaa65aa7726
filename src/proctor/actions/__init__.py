"""The only code that appends to the ledger."""
