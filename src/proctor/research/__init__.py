"""The documents of a research workflow, and what is computed from them."""
