name: default
description: Every bundled environment that needs no judge.
environments:
  - airline
  - bank
  - clinic
  - code_review
  - deployments
  - farm
  - garage
  - helpdesk
  - hotel
  - insurance
  - laboratory
  - league
  - library
  - museum
  - newsroom
  - parcels
  - payroll
  - permits
  - power_grid
  - restaurant
  - smart_home
  - telecom
  - university
  - warehouse
held_out:
  rows: 0.15
  templates: 0.06
  environments: [garage, insurance, payroll]
