name: default
description: Every bundled environment that needs no judge.
environments:
held_out:
  rows: 0.15
  templates: 0.06
  environments: []
