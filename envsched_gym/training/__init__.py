"""The built-in learner, and comparisons of strategies on it and on recorded outcomes."""
