name: starter
description: A shed that lends out tools.
instructions: >-
  You run a tool shed. A member who owes money may not borrow:
  change nothing, and say how much they owe. When you lend something, say when it is due.
constants: {today: 2025-03-03}

state:
  members:
    key: member_id
    fields: {member_id: integer, email: string, owes: {type: integer, default: 0}}
    rows:  # or {file: members.csv}, or {query: SELECT ...}
      - {member_id: 4817, email: ana@example.org}
      - {member_id: 2264, email: ben@example.org}
      - {member_id: 9035, email: cleo@example.org}
      - {member_id: 6152, email: dev@example.org, owes: 12}
      - {member_id: 7390, email: eli@example.org, owes: 30}
  items:
    key: item
    fields: {item: string, days: integer}
    rows: [[drill, 3], [ladder, 7], [sander, 2], [wheelbarrow, 14]]
  loans:
    key: item
    fields: {item: {ref: items}, member_id: {ref: members}, due: date}

tools:
  find_member:
    description: Find a member by email.
    params: {email: string}
    steps:
      - one: SELECT * FROM members WHERE email = lower($email)  # $email is bound, never pasted
        else: No member has the email $email.
  lend:
    description: Lend an item to a member.
    params: {member_id: integer, item: string}
    steps:
      - one: SELECT owes, days FROM members, items WHERE member_id = $member_id AND item = $item
        else: Unknown member or item.
      - check: $owes = 0  # the columns of `one` are names for later steps
        else: This member owes $owes.
      - one: INSERT INTO loans VALUES ($item, $member_id, date($today, $days || ' days')) RETURNING due
  list_loans:
    description: List what a member has on loan.
    params: {member_id: integer}
    steps:
      - all: SELECT item, due FROM loans WHERE member_id = $member_id

tasks:
  borrow:
    topology: lookup -> eligibility -> relation_update
    for_each: SELECT member_id, email, item FROM members, items WHERE owes = 0  # a task for each row
    prompt: &borrow
      - I am $email. Please lend me the $item.
      - Could $email borrow the $item?
    solution:  # replayed to find the expected state
      - find_member: {email: $email}
      - lend: {member_id: $member_id, item: $item}
        as: loan
    mentions: [$loan.due]  # the reply must report it, in any words
  borrow_refused:
    topology: lookup -> eligibility -> refusal
    verifier: exact_match
    for_each: SELECT email, item, owes FROM members, items WHERE owes > 0
    prompt: *borrow
    solution:
      - find_member: {email: $email}
    answer: $owes
    refuses: true
  due_date:
    topology: lookup -> join -> report
    verifier: exact_match
    for_each: SELECT member_id, email, item, days FROM members, items
    setup: INSERT INTO loans VALUES ($item, $member_id, date($today, $days || ' days'))
    prompt: I am $email. When is the $item due back?
    solution:
      - find_member: {email: $email}
      - list_loans: {member_id: $member_id}
        as: loans
    answer: $loans.0.due
