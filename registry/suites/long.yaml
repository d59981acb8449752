name: long
description: The default suite, and chains of its tasks.
environments: [default.yaml]
compose: {lengths: [2, 3, 5], tasks: 60}
