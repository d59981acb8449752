"""Actions in and messages out: the episode of every chat, a model's tokens, and the servers that it asks."""
