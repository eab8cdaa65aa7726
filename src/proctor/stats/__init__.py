"""Statistics. Knows no study."""
