"""What a scheduler knows, and how each pick and report changes it."""
