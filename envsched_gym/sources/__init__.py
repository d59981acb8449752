"""The kinds of environment, each built from its files. All meet the `Environment` protocol."""
