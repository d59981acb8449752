# Two of the bundled environments. Random choices almost never solve their tasks, so a policy must imitate first.
environments: [library, bank]
held_out: {rows: 0.25}
