"""A study in one file that a stranger can verify: a BagIt bag, an RO-Crate and a statement."""
