"""Thin adapters to other libraries. Each needs its extra, and the core imports none of them."""
