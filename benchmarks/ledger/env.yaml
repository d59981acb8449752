name: ledger
description: One job done by SQL, by a handler, and by handlers that take a millisecond.
topology: update
state:
  accounts:
    key: id
    fields: {id: integer, balance: integer}
    rows:
      query: WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 500) SELECT id, id * 7 AS balance FROM n
tools:
  sql:
    description: &description Pay into an account.
    params: &params {id: integer, amount: integer}
    steps:
      - one: UPDATE accounts SET balance = balance + $amount WHERE id = $id RETURNING balance
  handler: {description: *description, params: *params, handler: "handlers:pay"}
  waiting: {description: *description, params: *params, handler: "handlers:wait_and_pay"}
  computing: {description: *description, params: *params, handler: "handlers:compute_and_pay"}
tasks:
  pay:
    for_each: SELECT id FROM accounts
    prompt: Pay 5, 6 and 7 into account $id.
    solution:
      - sql: {id: $id, amount: 5}
      - sql: {id: $id, amount: 6}
      - sql: {id: $id, amount: 7}
