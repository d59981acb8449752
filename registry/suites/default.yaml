name: default
description: Every bundled environment that needs no judge.
environments:
  - airline
  - bakery
  - bank
  - bookkeeping
  - calendar
  - clinic
  - code_review
  - deployments
  - expenses
  - farm
  - files
  - garage
  - helpdesk
  - hotel
  - insurance
  - laboratory
  - league
  - library
  - mail
  - museum
  - network
  - newsroom
  - parcels
  - payroll
  - permits
  - power_grid
  - rail
  - restaurant
  - rota
  - smart_home
  - spreadsheet
  - subscriptions
  - telecom
  - tracker
  - university
  - warehouse
held_out:
  rows: 0.15
  templates: 0.06
  environments: [garage, insurance, payroll]
