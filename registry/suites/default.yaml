name: default
description: Every bundled environment that needs no judge.
environments:
  - bank
  - code_review
  - deployments
  - garage
  - hotel
  - insurance
  - laboratory
  - league
  - newsroom
  - parcels
  - permits
  - power_grid
  - restaurant
  - smart_home
  - telecom
  - university
held_out:
  rows: 0.15
  templates: 0.06
  environments: [garage, insurance]
