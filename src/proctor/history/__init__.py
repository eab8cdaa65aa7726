"""The ledger replayed: records, attempts, decisions, budgets and freezes."""
