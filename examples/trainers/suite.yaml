# Two environments so small that a policy can learn them from nothing, on one core.
environments: [lamps.yaml, lockers.yaml]
held_out: {rows: 0.25}
