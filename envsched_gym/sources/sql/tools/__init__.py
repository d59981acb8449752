"""From a declared tool to the result of a call."""
