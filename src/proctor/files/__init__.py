"""Walking, hashing, reading and writing files. Knows nothing of studies."""
