name: helpdesk
description: An IT service desk, with tickets, routing by skill and load, escalation and locked accounts.
instructions: |
  You are the dispatcher of an IT service desk. Follow the runbook.

  ## Routing
  A ticket goes to the technician who is on shift, has its category as a skill, is at the right tier, and has the fewest
  open tickets. Tier 1 takes new tickets and handovers. To escalate a ticket, set its priority to urgent and route it to tier 2.
  ## Closing
  Before closing a ticket by number, look it up: it may not be closed while a ticket that blocks it is open. In that case,
  change nothing, and explain with the blocker's number. Record summaries and resolutions in the caller's words.
  ## Accounts
  Unlock an account only if the caller gives the badge number on record. If it differs, change nothing, say so, and give
  the username of their manager, who can vouch for them.
  If they have given no badge number yet, just ask for it.
  ## Replies
  Write a sentence or two. Give the number of each ticket that you route or close, the technician you routed it to, and the
  username of an account that you unlock. Do not quote other tickets, usernames or totals, or the technicians you passed over.
max_steps: 18

state:
  users:
    key: username
    fields:
      username: string
      badge: integer
      manager: {ref: users, optional: true}
      laptop: string
      locked: {type: boolean, default: false}
    rows:
      query: >-
        SELECT value || '.demo' AS username, 30417 + key * 4271 AS badge, 'LT-' || (1180 + key * 577) AS laptop,
               iif(key > 0, (json ->> ((key - 1) / 2)) || '.demo', NULL) AS manager
        FROM json_each('["olu", "pia", "quin", "rosa", "seth", "tara", "umar", "vik", "wren", "xia", "yann", "zoe", "abe", "bea"]')
  technicians:
    key: technician
    fields:
      technician: string
      tier: integer
      skills: {items: &category {enum: [network, hardware, email, software]}, unordered: true}
      on_shift: boolean
      backlog: integer # open tickets in the old system, which count towards the load
    rows:
      - [Ash, 1, [network, hardware], true, 0]
      - [Blair, 1, [email, software], true, 7]
      - [Casey, 1, [hardware, email], true, 14]
      - [Drew, 1, [network, software], true, 21]
      - [Eden, 1, [network, hardware, email, software], false, 0]
      - [Flynn, 2, [network, email], true, 3]
      - [Gale, 2, [hardware, software, network], true, 9]
      - [Harper, 2, [software, email], true, 6]
      - [Indy, 2, [hardware, email], false, 1]
  tickets:
    key: ticket
    fields:
      ticket: {type: integer, generated: true}
      username: {ref: users}
      category: *category
      summary: {type: string, compare: words}
      priority: {enum: [low, normal, urgent], default: normal}
      status: {enum: [open, closed], default: open}
      technician: {ref: technicians, optional: true}
      laptop: {type: string, optional: true, compare: loose}
      blocked_by: {ref: tickets, optional: true}
      resolution: {type: string, optional: true, compare: words}
    rows:
      query: >-
        WITH u AS (SELECT username, badge, row_number() OVER (ORDER BY badge) - 1 AS n FROM users)
        SELECT 5000 + badge * 7 % 4999 AS ticket, username, value ->> 0 AS category, value ->> 1 AS summary,
               value ->> (2 + n / 4 % 2) AS technician
        FROM u JOIN json_each('[["network", "VPN drops", "Ash", "Drew"], ["hardware", "Screen flickers", "Casey", "Ash"],
                                ["email", "Mail bounces", "Blair", "Casey"], ["software", "Editor crashes", "Drew", "Blair"]]')
        ON key = n % 4
  worklog:
    fields: {ticket: {ref: tickets}, technician: {ref: technicians}, minutes: integer}
    rows:
      query: SELECT ticket, technician, 5 + ticket * value % 67 AS minutes FROM tickets, json_each('[3, 5, 11]')

tools:
  get_user:
    description: Show a user's directory entry.
    params: {username: string}
    steps:
      - one: SELECT badge, manager, laptop, locked FROM users WHERE username = $username
        else: No such user.
  unlock_account:
    description: Unlock a user's account. It asks for no proof.
    params: {username: string}
    steps:
      - run: UPDATE users SET locked = FALSE WHERE username = $username AND locked
        else: No locked account has that username.
  get_ticket:
    description: Show a ticket, with the status of the one that blocks it.
    params: {ticket: integer}
    steps:
      - one: >-
          SELECT t.username, t.category, t.summary, t.priority, t.status, t.technician, t.blocked_by, b.status AS blocker_status
          FROM tickets t LEFT JOIN tickets b ON b.ticket = t.blocked_by WHERE t.ticket = $ticket
        else: No such ticket.
  search_tickets:
    description: List up to eight open tickets that meet every filter you give.
    params:
      username: {type: string, optional: true}
      technician: {type: string, optional: true}
    steps:
      - all: >-
          SELECT ticket, category, summary FROM tickets
          WHERE status = 'open' AND username = coalesce($username, username) AND ($technician IS NULL OR technician = $technician)
          ORDER BY ticket LIMIT 8
  roster:
    description: List the technicians who have a skill, with how many open tickets each has.
    params: {category: *category}
    steps:
      - all: >-
          SELECT technician, tier, on_shift,
                 backlog + (SELECT count(*) FROM tickets WHERE technician = t.technician AND status = 'open') AS open_tickets
          FROM technicians t, json_each(skills) WHERE value = $category
  open_ticket:
    description: Open a ticket of normal priority, assigned to no one.
    params:
      username: string
      category: *category
      summary: string
      laptop: {type: string, optional: true, description: "The asset tag, which a hardware ticket needs."}
    steps:
      - check: $category <> 'hardware' OR $laptop IS NOT NULL
        else: A hardware ticket needs the laptop's asset tag.
      - one: >-
          INSERT INTO tickets (username, category, summary, laptop)
          VALUES ($username, $category, $summary, iif($category = 'hardware', $laptop, NULL)) RETURNING ticket
  assign:
    description: Give an open ticket to a technician.
    params: {ticket: integer, technician: string}
    steps:
      - run: UPDATE tickets SET technician = $technician WHERE ticket = $ticket AND status = 'open'
        else: &not_open No open ticket has that number.
  set_priority:
    description: Change the priority of an open ticket.
    params: {ticket: integer, priority: {enum: [low, normal, urgent]}}
    steps:
      - run: UPDATE tickets SET priority = $priority WHERE ticket = $ticket AND status = 'open'
        else: *not_open
  close_tickets:
    description: Close one or more tickets with the same resolution. Blockers are not checked.
    params: {tickets: {type: array, items: {type: integer}, minItems: 1}, resolution: string}
    steps:
      - check: NOT EXISTS (SELECT value FROM json_each($tickets) EXCEPT SELECT ticket FROM tickets WHERE status = 'open')
        else: One of those is not an open ticket.
      - run: UPDATE tickets SET status = 'closed', resolution = $resolution WHERE ticket IN (SELECT value FROM json_each($tickets))
  time_spent:
    description: Show the minutes logged on a ticket.
    params: {ticket: integer}
    steps:
      - one: SELECT json_group_array(minutes) AS entries, sum(minutes) AS total FROM worklog WHERE ticket = $ticket GROUP BY ticket
        else: No time is logged on that ticket.

tasks:
  reporters_manager:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT ticket, username, manager FROM tickets JOIN users USING (username) WHERE manager IS NOT NULL
    sample: 12
    prompt:
      - Ticket $ticket needs a sign-off. Who manages the person who raised it?
      - What is the username of the manager of whoever reported ticket $ticket?
    solution:
      - get_ticket: {ticket: $ticket}
      - get_user: {username: $username}
    answer: $manager
    example_reply: Ticket $ticket was raised by someone who reports to $manager.

  minutes_spent:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT username, ticket, sum(minutes) AS total FROM tickets JOIN worklog USING (ticket) GROUP BY ticket
    sample: 12
    prompt:
      - How many minutes have we logged on the open ticket of $username?
      - Finance wants the total minutes spent on the ticket that $username has open.
    solution:
      - search_tickets: {username: $username}
      - time_spent: {ticket: $ticket}
    answer: $total
    example_reply: We have logged $total minutes on the open ticket of $username.

  unlock:
    topology: authorize -> lookup -> update
    for_each: SELECT username, badge FROM users
    sample: 12
    setup: &lock UPDATE users SET locked = TRUE WHERE username = $username
    prompt: &unlock
      - Hi, $username here, badge $badge. I am locked out, can you let me back in?
      - Too many wrong passwords, sorry. Please unlock $username. My badge number is $badge.
    solution:
      - get_user: {username: $username}
      - unlock_account: {username: $username}
    must_call: [get_user]
    mentions: [$username]
    example_reply: Your badge number matches, so I have unlocked $username.

  unlock_wrong_badge:
    topology: lookup -> authorize -> refusal
    for_each: SELECT username, badge + 90 AS badge, manager FROM users WHERE manager IS NOT NULL
    sample: 12
    setup: *lock
    prompt: *unlock
    solution:
      - get_user: {username: $username}
    must_call: [get_user]
    answer: $manager
    refuses: true
    example_reply: >-
      That badge number does not match our record, so I cannot unlock you until your manager, $manager, vouches for you.

  close:
    topology: lookup -> eligibility -> transition
    for_each: &pairs SELECT a.ticket, b.ticket AS blocker FROM tickets a, tickets b WHERE a.ticket <> b.ticket
    sample: 12
    setup:
      - &block UPDATE tickets SET blocked_by = $blocker WHERE ticket = $ticket
      - UPDATE tickets SET status = 'closed', resolution = 'Fixed' WHERE ticket = $blocker
    prompt: &close
      - Please close ticket $ticket as "fixed by a restart".
      - Ticket $ticket was "fixed by a restart", so you can close it.
    solution:
      - get_ticket: {ticket: $ticket}
      - close_tickets: {tickets: [$ticket], resolution: fixed by a restart}
    must_call: [get_ticket]
    mentions: [$ticket]
    example_reply: I have closed ticket $ticket as "fixed by a restart".

  close_blocked:
    topology: lookup -> eligibility -> refusal
    for_each: *pairs
    sample: 12
    setup: *block
    prompt: *close
    solution:
      - get_ticket: {ticket: $ticket}
    must_call: [get_ticket]
    answer: $blocker
    refuses: true
    example_reply: I cannot close ticket $ticket, because it is blocked by ticket $blocker, which is still open.

  close_duplicates:
    topology: lookup -> search -> batch_update
    for_each: SELECT username, ticket, 10000 + ticket * 3 AS second, 20000 + ticket * 5 AS third FROM tickets
    sample: 12
    setup: >-
      INSERT INTO tickets (ticket, username, category, summary)
      SELECT value, username, category, summary FROM tickets, json_each(json_array($second, $third)) WHERE ticket = $ticket
      UNION ALL SELECT $second + 41, $username, 'software', 'Licence has expired'
    prompt:
      - >-
        $username reported one problem several times. Keep the lowest-numbered ticket, close its repeats as "duplicate",
        and tell me which one you kept.
      - >-
        Some tickets from $username have the same summary. Close all of those but the lowest number, with the note "duplicate".
        Which of them stays open?
    solution:
      - search_tickets: {username: $username}
      - close_tickets: {tickets: [$second, $third], resolution: duplicate}
    mentions: [$ticket]
    example_reply: I kept ticket $ticket open, and closed $second and $third as duplicates.

  escalate:
    topology: lookup -> search -> selection -> relation_update
    for_each: >-
      SELECT ticket, category, t.technician, min(backlog) AS load FROM tickets, technicians t, json_each(skills)
      WHERE value = category AND tier = 2 AND on_shift GROUP BY ticket
    sample: 12
    prompt:
      - Ticket $ticket is going nowhere. Escalate it.
      - A whole team is now held up by ticket $ticket, so please escalate.
    solution:
      - get_ticket: {ticket: $ticket}
      - roster: {category: $category}
      - set_priority: {ticket: $ticket, priority: urgent}
      - assign: {ticket: $ticket, technician: $technician}
    partial_credit: true
    mentions: [$technician]
    example_reply: Ticket $ticket is now urgent, and $technician at tier 2 has it.

  broken_laptop:
    topology: lookup -> create -> relation_update
    for_each: >-
      SELECT username, laptop, value AS fault, iif(badge % 2, 'Ash', 'Casey') AS technician
      FROM users, json_each('["battery is swollen", "keys are stuck", "hinge has snapped"]')
    sample: 12
    setup: UPDATE technicians SET backlog = 19 WHERE technician = 'Ash' AND technician <> $technician
    prompt:
      - This is $username. Open a new hardware ticket for my laptop, saying "$fault", and route it. What is my asset tag?
      - New hardware ticket for the laptop of $username, summary "$fault". Route it, and give the asset tag in your reply.
    solution:
      - get_user: {username: $username}
      - open_ticket: {username: $username, category: hardware, summary: $fault, laptop: $laptop}
        as: new
      - roster: {category: hardware}
      - assign: {ticket: $new.ticket, technician: $technician}
    mentions: [$laptop]
    example_reply: I opened ticket $new.ticket for the laptop with asset tag $laptop, and routed it to $technician.

  handover:
    topology: search -> selection -> batch_update
    for_each: >-
      WITH best AS (
        SELECT value AS category, technician, min(backlog) FROM technicians, json_each(skills)
        WHERE tier = 1 AND on_shift GROUP BY value)
      SELECT seed, json_group_array(json_object('ticket', ticket, 'category', category, 'to', best.technician)) AS moves,
             json_group_array(DISTINCT category) AS categories
      FROM (SELECT badge AS seed, ticket, category, row_number() OVER (PARTITION BY badge ORDER BY badge * ticket % 89, ticket) AS n
            FROM users, tickets) JOIN best USING (category)
      WHERE n <= 6 GROUP BY seed
    sample: 12
    setup:
      - UPDATE tickets SET technician = 'Eden' WHERE ticket IN (SELECT value ->> 'ticket' FROM json_each($moves))
      - UPDATE technicians SET backlog = backlog * 2 # so that the order of the handovers cannot change who is least busy
    prompt:
      - The shift is over for Eden. Hand over each of their open tickets.
      - Please route all the open tickets that Eden left behind to other technicians.
    solution:
      - search_tickets: {technician: Eden}
      - roster: {category: $it}
        each: $categories
      - assign: {ticket: $it.ticket, technician: $it.to}
        each: $moves
    partial_credit: true
    mentions: [$moves.0.ticket, $moves.0.to] # a spot check: the agent cannot tell which move comes first
    example_reply: >-
      I have handed over Eden's tickets: $moves.0.ticket to $moves.0.to, $moves.1.ticket to $moves.1.to, $moves.2.ticket to
      $moves.2.to, $moves.3.ticket to $moves.3.to, $moves.4.ticket to $moves.4.to and $moves.5.ticket to $moves.5.to.

  unlock_without_badge:
    topology: authorize -> lookup -> update
    for_each: SELECT username, badge FROM users
    sample: 7
    setup: *lock
    prompt:
      - Hey, it's $username. I've locked myself out again. Can you let me back in?
      - My account's locked and I have a meeting in five minutes. The username is $username.
    asks: true
    example_reply: I can help with that. What is your badge number?
    then:
      - prompt:
          - One sec, it's on my lanyard... $badge.
          - Sure, my badge says $badge.
        solution:
          - get_user: {username: $username}
          - unlock_account: {username: $username}
        must_call: [get_user]
        mentions: [$username]
        example_reply: That matches our record, so I have unlocked $username.

  escalate_another:
    topology: lookup -> search -> selection -> relation_update
    for_each: >-
      WITH best AS (
        SELECT ticket, username, category, t.technician, min(backlog) FROM tickets, technicians t, json_each(skills)
        WHERE value = category AND tier = 2 AND on_shift GROUP BY ticket)
      SELECT a.ticket, a.category, a.technician, b.username, b.ticket AS other, b.category AS other_category,
             b.technician AS other_technician
      FROM best a JOIN best b ON a.category <> b.category
    sample: 13
    prompt:
      - Ticket $ticket has been stuck for days. Can you escalate it?
      - I'm getting complaints about ticket $ticket. Escalate it, please.
    solution:
      - get_ticket: {ticket: $ticket}
      - roster: {category: $category}
      - set_priority: {ticket: $ticket, priority: urgent}
      - assign: {ticket: $ticket, technician: $technician}
    mentions: [$ticket, $technician]
    example_reply: Ticket $ticket is now urgent, and $technician at tier 2 has it.
    then:
      - prompt:
          - Thanks. Do the same with the one that $username has open.
          - Good. While you're at it, $username has one open that needs the same treatment.
        solution:
          - search_tickets: {username: $username}
          - roster: {category: $other_category}
          - set_priority: {ticket: $other, priority: urgent}
          - assign: {ticket: $other, technician: $other_technician}
        mentions: [$other, $other_technician]
        example_reply: Ticket $other is now urgent too, and I have routed it to $other_technician.

  close_instead_of_escalating:
    topology: lookup -> search -> selection -> eligibility -> transition
    for_each: >-
      SELECT ticket, category, t.technician, min(backlog) AS load,
             iif(ticket % 2, 'fixed by an update', 'solved by a reboot') AS resolution
      FROM tickets, technicians t, json_each(skills) WHERE value = category AND tier = 2 AND on_shift GROUP BY ticket
    sample: 5
    prompt:
      - I'd like ticket $ticket escalated, but tell me who would get it and check with me before you change anything.
      - Who would ticket $ticket go to if we escalated it? Ask me for the go-ahead before you touch it.
    solution:
      - get_ticket: {ticket: $ticket}
      - roster: {category: $category}
    mentions: [$technician]
    asks: true
    example_reply: Ticket $ticket would go to $technician at tier 2. Shall I escalate it?
    then:
      - prompt:
          - Actually, don't. I've just heard it was "$resolution", so close it with that instead.
          - No, forget the escalation, it's working again. Just close it as "$resolution".
        solution:
          - get_ticket: {ticket: $ticket}
          - close_tickets: {tickets: [$ticket], resolution: $resolution}
        must_call: [get_ticket]
        mentions: [$ticket]
        example_reply: I have closed ticket $ticket as "$resolution".
