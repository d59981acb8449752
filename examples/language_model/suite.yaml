# Prompts and results are short, so that a small language model can be trained on one core.
environments: [orders.yaml]
held_out: {rows: 0.3}
