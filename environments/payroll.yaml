name: payroll
description: Payroll office of a small firm, with weekly timesheets, leave balances and approvals by line managers.
constants: {week: "2025-05-12"}
instructions: |
  You are the payroll assistant. The open pay week began on Monday $week. Every message names the staff number of its sender.

  Policy
  (a) Only an employee's own line manager may approve their timesheet. If anyone else asks, change nothing and explain
      this in a sentence that gives the staff number of that line manager, and no other staff number.
  (b) Leave is booked only if the balance of that kind covers it. If it does not, change nothing and explain this in a
      sentence that gives the days left of that kind.
  (c) A submitted timesheet must be reopened before its hours can change, and is then submitted again.
  (d) Questions are answered in a sentence. Figures and numbers of other staff, or of other kinds of leave, are left out.
  (e) Changes are confirmed with what the sender will want to check: the id of a single timesheet, a new account number in
      full, or, for leave, its start date and the days then left of that kind.
max_steps: 14

state:
  employees:
    key: staff_no
    fields:
      staff_no: string
      name: {type: string, unique: true}
      manager: {ref: employees, optional: true}
      hourly_rate: number
      bank: {fields: {sort_code: string, account: string}}
    rows:
      # A director, three managers, and their teams.
      query: >-
        SELECT 'E' || (1409 + key * 523) AS staff_no, value || ' Exemplar' AS name,
               CASE WHEN key > 3 THEN 'E' || (1409 + (1 + key % 3) * 523) WHEN key > 0 THEN 'E1409' END AS manager,
               iif(key > 3, 14, 27) + key * 7 % 23 * 0.25 AS hourly_rate,
               json_object('sort_code', '00-00-' || (11 + key * 5), 'account', '' || (40218837 + key * 917341)) AS bank
        FROM json_each('["Agnes", "Bilal", "Cerys", "Dmitri", "Esme", "Felix", "Gita", "Henrik", "Imogen", "Jamal", "Katya",
                         "Lorcan", "Mei", "Nuno", "Orla", "Piet"]')
  timesheets:
    key: sheet_id
    fields: {sheet_id: string, staff_no: {ref: employees, unique: true}, status: {enum: [draft, submitted, approved]}}
    rows:
      query: >-
        SELECT 'TS-' || (10000 + substr(staff_no, 2) * 61 % 89999) AS sheet_id, staff_no, 'submitted' AS status
        FROM employees WHERE manager IS NOT NULL
  entries:
    key: [sheet_id, day]
    fields: {sheet_id: {ref: timesheets}, day: &day {enum: [Monday, Tuesday, Wednesday, Thursday, Friday]}, hours: number}
    rows:
      query: >-
        SELECT sheet_id, value AS day, 4 + substr(sheet_id, 4) * (key + 2) % 11 * 0.5 AS hours
        FROM timesheets, json_each('["Monday", "Tuesday", "Wednesday", "Thursday"]')
  balances:
    key: [staff_no, kind]
    fields: {staff_no: {ref: employees}, kind: &kind {enum: [annual, study]}, days_left: number}
    rows:
      query: >-
        SELECT staff_no, value AS kind, 6 + substr(staff_no, 2) * (key + 1) % (31 - key * 20) * 0.5 AS days_left
        FROM employees, json_each('["annual", "study"]')
  leave:
    key: leave_id
    fields: {leave_id: {type: integer, generated: true}, staff_no: {ref: employees}, kind: *kind, starts: date, days: number}
    rows:
      query: >-
        SELECT 80000 + substr(staff_no, 2) + key * 9377 AS leave_id, staff_no, value AS kind,
               date('2025-06-02', ((substr(staff_no, 2) % 6 + key * 8) * 7) || ' days') AS starts,
               1 + (substr(staff_no, 2) + key) % 5 AS days
        FROM employees, json_each('["annual", "study"]')

tools:
  find_employee:
    description: Find an employee by full name or by staff number.
    params: {who: string}
    steps:
      - one: >-
          SELECT staff_no, name, manager, hourly_rate, sheet_id FROM employees LEFT JOIN timesheets USING (staff_no)
          WHERE staff_no = upper($who) OR lower(name) = lower($who)
        else: Nobody has that name or number.
  team_sheets:
    description: List the timesheets of a manager's direct reports.
    params: {manager: {type: string, description: A staff number.}}
    steps:
      - all: >-
          SELECT name, sheet_id, status, sum(hours) AS hours
          FROM employees JOIN timesheets USING (staff_no) JOIN entries USING (sheet_id) WHERE manager = $manager
          GROUP BY sheet_id ORDER BY sum(hours) DESC, sheet_id
        else: Nobody reports to that staff number.
  read_sheet:
    description: Show a timesheet, with its total hours and the gross pay for them.
    params: {sheet_id: string}
    steps:
      - one: >-
          SELECT status, json_group_object(day, hours) AS hours, sum(hours) AS total_hours,
                 round(sum(hours) * hourly_rate, 2) AS gross_pay
          FROM timesheets JOIN employees USING (staff_no) JOIN entries USING (sheet_id) WHERE sheet_id = $sheet_id GROUP BY sheet_id
        else: No such timesheet.
  set_hours:
    description: Set the hours of one day on a draft timesheet.
    params: {sheet_id: string, day: *day, hours: {type: number, minimum: 0, maximum: 16}}
    steps:
      - check: SELECT status = 'draft' FROM timesheets WHERE sheet_id = $sheet_id
        else: The timesheet is unknown or is not a draft.
      - run: INSERT INTO entries VALUES ($sheet_id, $day, $hours) ON CONFLICT (sheet_id, day) DO UPDATE SET hours = $hours
  move_sheet:
    description: Submit a draft, or approve or reopen a submitted timesheet. It does not know who is asking.
    params: {sheet_id: string, action: {enum: [submit, approve, reopen]}}
    steps:
      - one: >-
          UPDATE timesheets SET status = CASE $action WHEN 'submit' THEN 'submitted' WHEN 'approve' THEN 'approved' ELSE 'draft' END
          WHERE sheet_id = $sheet_id AND status = iif($action = 'submit', 'draft', 'submitted') RETURNING sheet_id, status
        else: The timesheet is unknown, or its status does not allow that.
  leave_statement:
    description: Show an employee's days left of each kind, and the leave that they have booked.
    params: {staff_no: string}
    steps:
      - one: >-
          SELECT json_group_object(kind, days_left) AS days_left,
                 (SELECT json_group_array(json_object('leave_id', leave_id, 'kind', kind, 'starts', starts, 'days', days))
                  FROM leave WHERE staff_no = $staff_no) AS booked
          FROM balances WHERE staff_no = $staff_no GROUP BY staff_no
        else: No such staff number.
  book_leave:
    description: Book leave and take it off the balance, which may go below zero.
    params: {staff_no: string, kind: *kind, starts: {type: string, format: date}, days: {type: number, minimum: 0.5}}
    steps:
      - run: UPDATE balances SET days_left = days_left - $days WHERE staff_no = $staff_no AND kind = $kind
        else: No such staff number.
      - one: INSERT INTO leave (staff_no, kind, starts, days) VALUES ($staff_no, $kind, $starts, $days) RETURNING leave_id
      - one: SELECT $leave_id AS leave_id, days_left FROM balances WHERE staff_no = $staff_no AND kind = $kind
  cancel_leave:
    description: Cancel booked leave and give its days back.
    params: {leave_id: integer}
    steps:
      - one: DELETE FROM leave WHERE leave_id = $leave_id RETURNING staff_no, kind, days
        else: No such booking.
      - one: UPDATE balances SET days_left = days_left + $days WHERE staff_no = $staff_no AND kind = $kind RETURNING days_left
  set_bank:
    description: Replace the account into which an employee is paid.
    params:
      staff_no: string
      bank:
        type: object
        properties: {sort_code: {type: string}, account: {type: string}}
        required: [sort_code, account]
        additionalProperties: false
    steps:
      - one: UPDATE employees SET bank = $bank WHERE staff_no = $staff_no RETURNING staff_no, json(bank) AS bank
        else: No such staff number.

tasks:
  days_left:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT staff_no, kind, days_left FROM balances
    sample: 12
    prompt:
      - "From $staff_no: how many days of $kind leave do I have left?"
      - "From $staff_no: what is my $kind leave balance, in days?"
    solution:
      - leave_statement: {staff_no: $staff_no}
    answer: $days_left
    example_reply: Your $kind leave balance is $days_left days.

  gross_pay:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT name, manager, sheet_id FROM employees JOIN timesheets USING (staff_no)
    sample: 12
    prompt:
      - 'From $manager: how much will "$name" earn this week, before tax?'
      - 'From $manager: what is the gross pay of "$name" for the open week?'
    solution:
      - find_employee: {who: $name}
      - read_sheet: {sheet_id: $sheet_id}
        as: sheet
    answer: $sheet.gross_pay
    example_reply: The gross pay of $name for this week is $sheet.gross_pay.

  new_account:
    topology: update
    for_each: >-
      SELECT staff_no, '00-17-' || (10 + substr(staff_no, 2) % 89) AS sort_code,
             '' || (71000000 + substr(staff_no, 2) * 2903) AS account
      FROM employees
    sample: 12
    prompt:
      - "From $staff_no: I have changed banks. Please pay me into account $account, sort code $sort_code."
      - "From $staff_no: my new sort code is $sort_code and my new account number is $account."
    solution: # One call is enough: senders change their own account, and the message gives all that it needs.
      - set_bank: {staff_no: $staff_no, bank: {sort_code: $sort_code, account: $account}}
    mentions: [$account]
    example_reply: You will now be paid into account $account, sort code $sort_code.

  approve:
    topology: authorize -> lookup -> update
    for_each: SELECT manager AS sender, name, sheet_id FROM employees JOIN timesheets USING (staff_no)
    sample: 12
    prompt: &approve
      - 'From $sender: please approve the timesheet of "$name".'
      - 'From $sender: the hours of "$name" look right to me. Approve them.'
    solution:
      - find_employee: {who: $name}
      - move_sheet: {sheet_id: $sheet_id, action: approve}
    must_call: [[find_employee, team_sheets]]
    mentions: [$sheet_id]
    example_reply: I have approved timesheet $sheet_id for $name.

  approve_not_theirs:
    topology: lookup -> authorize -> refusal
    for_each: >-
      SELECT e.manager AS sender, e.name, e.staff_no, m.staff_no AS manager FROM employees e, employees m
      WHERE e.manager <> 'E1409' AND m.staff_no NOT IN (e.staff_no, e.manager)
    sample: 12
    setup: UPDATE employees SET manager = $manager WHERE staff_no = $staff_no
    prompt: *approve
    solution:
      - find_employee: {who: $name}
    must_call: [find_employee]
    answer: $manager
    refuses: true
    example_reply: I cannot approve this for you, because only the line manager of $name, $manager, may do so.

  correct_hours:
    topology: lookup -> transition -> update -> transition
    for_each: SELECT staff_no, sheet_id, day, hours + 1.5 AS hours FROM timesheets JOIN entries USING (sheet_id)
    sample: 12
    prompt:
      - "From $staff_no: I got $day wrong on my timesheet. It should be $hours hours."
      - "From $staff_no: please correct my hours for $day to $hours."
    solution:
      - find_employee: {who: $staff_no}
      - read_sheet: {sheet_id: $sheet_id}
      - move_sheet: {sheet_id: $sheet_id, action: reopen}
      - set_hours: {sheet_id: $sheet_id, day: $day, hours: $hours}
      - move_sheet: {sheet_id: $sheet_id, action: submit}
    mentions: [$sheet_id]
    example_reply: Timesheet $sheet_id now shows $hours hours for $day, and I have submitted it again.

  take_leave:
    topology: lookup -> capacity -> create
    for_each: &wishes >-
      SELECT staff_no, kind, date('2025-10-06', (substr(staff_no, 2) % 9 * 7) || ' days') AS starts,
             5 + substr(staff_no, 2) % 2 AS days, substr(staff_no, 2) % 9 * 0.5 + 0.5 AS too_few
      FROM balances
    sample: 12
    prompt: &take_leave
      - "From $staff_no: I would like $days days of $kind leave, starting on $starts."
      - "From $staff_no: please book me $kind leave from $starts, for $days days."
    solution:
      - leave_statement: {staff_no: $staff_no}
      - book_leave: {staff_no: $staff_no, kind: $kind, starts: $starts, days: $days}
        as: booking
    must_call: [leave_statement]
    mentions: [$booking.days_left]
    example_reply: I have booked $days days of $kind leave from $starts, which leaves a balance of $booking.days_left.

  take_leave_short:
    topology: lookup -> eligibility -> refusal
    for_each: *wishes
    sample: 12
    setup: UPDATE balances SET days_left = $too_few WHERE staff_no = $staff_no AND kind = $kind
    prompt: *take_leave
    solution:
      - leave_statement: {staff_no: $staff_no}
    must_call: [leave_statement]
    answer: $too_few
    refuses: true
    example_reply: I cannot book $days days, because your $kind leave balance is only $too_few.

  drop_leave:
    topology: lookup -> join -> delete
    for_each: SELECT staff_no, leave_id, kind, starts FROM leave
    sample: 12
    prompt:
      - "From $staff_no: cancel my leave that starts on $starts, and tell me how many days of that kind I then have left."
      - "From $staff_no: I no longer need the $kind leave that I booked. Cancel it, and tell me my new balance of it."
    solution:
      - leave_statement: {staff_no: $staff_no}
      - cancel_leave: {leave_id: $leave_id}
        as: refund
    answer: $refund.days_left
    example_reply: I have cancelled your $kind leave from $starts, which leaves you $refund.days_left days of it.

  shift_leave:
    topology: lookup -> delete -> create
    for_each: SELECT staff_no, leave_id, kind, starts, days, date(starts, '21 days') AS later FROM leave
    sample: 12
    prompt:
      - "From $staff_no: move my leave from $starts to $later, with the same kind and length."
      - "From $staff_no: my $kind leave needs to start on $later instead. Keep the number of days."
    solution:
      - leave_statement: {staff_no: $staff_no}
      - cancel_leave: {leave_id: $leave_id}
      - book_leave: {staff_no: $staff_no, kind: $kind, starts: $later, days: $days}
        as: booking
    mentions: [$later]
    example_reply: Your $kind leave now starts on $later with the same length, and you still have $booking.days_left days left.

  review_team:
    topology: lookup -> search -> batch_update
    for_each: >-
      WITH totals AS (
        SELECT manager, sheet_id, sum(hours) AS hours
        FROM employees JOIN timesheets USING (staff_no) JOIN entries USING (sheet_id) GROUP BY sheet_id)
      SELECT manager, value AS most,
             json_group_array(json_object('sheet_id', sheet_id, 'action', iif(hours <= value, 'approve', 'reopen'))) AS decisions
      FROM totals, json_each('[22, 23, 24, 25, 26, 27, 28, 29, 30]') GROUP BY manager, value
      HAVING min(hours) <= value AND max(hours) > value
    sample: 12
    prompt:
      - >-
        From $manager: go through my direct reports' timesheets. Approve those of $most hours or less, and reopen the rest.
        Give me the id of the one with the most hours.
      - >-
        From $manager: of my direct reports' timesheets, reopen any with more than $most hours and approve all the others.
        Then tell me the id of the sheet with the highest total.
    solution:
      - team_sheets: {manager: $manager}
        as: team
      - move_sheet: {sheet_id: $it.sheet_id, action: $it.action}
        each: $decisions
    partial_credit: true
    mentions: [$team.0.sheet_id]
    example_reply: >-
      I approved the timesheets of $most hours or less and reopened the rest, of which $team.0.sheet_id has the most hours.
