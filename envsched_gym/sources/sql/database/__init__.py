"""One sandboxed SQLite database per environment, and each episode's view of it."""
