name: tracker
description: An issue tracker with paginated search, duplicates, milestones, dependencies and estimates.
constants: {today: "2026-06-10"}
instructions: |
  You run the issue tracker of a software firm. Today is Wednesday $today. Working days are Monday to Friday, except for the
  holiday on 2026-06-19. A day of work is 6 hours. The tools do not enforce these rules, so look before you act.

  Hours. An issue's remaining work is its estimate less the hours spent, but never below 0, and a closed issue has none.
  A milestone's load is the remaining work of its issues. An issue's blockers include the blockers of its blockers.

  Planning. Before you put an issue in a milestone, always look up the project's milestones. Also put there every unclosed
  blocker that is in the backlog or in a milestone that is due later. If the load would then exceed the capacity, refuse.
  Exception: when the issue that the user names is P1, the capacity may be exceeded.
  To forecast an issue, add its remaining work to that of its blockers, and round up to whole days. Work starts on the first
  working day after today, and the forecast is the last day worked. You are handed the tool for due dates only when it is needed.

  Duplicates. Issues are duplicates if they describe the same fault in the same feature. To merge them, keep the unclosed one
  that was created first, and close the other unclosed ones as its duplicates. The kept issue gets the sum of their customers,
  its own included, and the most urgent of their priorities (P1 is the most urgent). Closed issues take no part.

  Closing. An issue may not be closed as done while it has an unclosed blocker: refuse. It may always be closed as wont_fix.

  New bugs. Use the user's title word for word. A bug is P1 from 50 customers, P2 from 10, and otherwise P3, but one that destroys
  saved data is always P1. It is due 4 (P1), 8 (P2) or 15 (P3) working days after the day on which it was first reported to us.

  Asking. If you are not told how many customers a new bug affects, ask, and file nothing yet. Deleting an issue is final, so
  first say how many spent hours would be lost and ask the user to confirm, however sure they sound. Then remove its dependencies,
  in both directions, and delete it. Never ask in any other case. If the user changes their mind, do only what they now want.

  Replies. When you refuse, change nothing, and give the hours by which the capacity would be exceeded, or the unclosed blocker's
  id. After a change, always state:
  - the new load in hours of the milestone that you put an issue in;
  - after a merge, the kept issue's id and its new number of customers;
  - the id of an issue that you filed, closed or deleted, and any due date that you set.
  Write dates in full, never just as "tomorrow". Give only results, with none of the figures or dates that you passed on the way,
  and leave out the ids, hours and dates of other issues and milestones.
max_steps: 30

state:
  projects:
    key: project
    fields: {project: string, seed: integer}
    rows:
      query: >-
        SELECT value AS project, 1013 + key * 487 AS seed
        FROM json_each('["Kestrel", "Lantern", "Marlin", "Nimbus", "Orchid", "Pebble", "Quill", "Rowan", "Saffron"]')
  milestones:
    key: [project, milestone]
    fields: {project: {ref: projects}, milestone: string, due: date, capacity: integer}
    rows:
      query: >-
        SELECT project, value AS milestone, date('2026-06-29', (key * 28 + seed % 3 * 7 + seed % 5) || ' days') AS due,
               150 + (seed * 3 + key * 17) % 45 AS capacity
        FROM projects, json_each('["Summer", "Harvest"]')
  issues:
    key: issue_id
    fields:
      issue_id: string
      project: {ref: projects}
      title: {type: string, compare: loose}
      status: {enum: [open, done, wont_fix, duplicate], default: open}
      priority: {enum: [P1, P2, P3]}
      milestone: {enum: [backlog, Summer, Harvest], default: backlog}
      estimate: {type: integer, default: 0}
      spent: {type: integer, default: 0}
      customers: integer
      created: date
      due: {type: date, optional: true}
      duplicate_of: {ref: issues, optional: true}
    rows:
      # Every project has the same titles, with its own figures. A priority of NULL is drawn.
      query: >-
        WITH titles(n, title, status, milestone, priority) AS (VALUES
          (1, 'CSV export drops the last row', 'open', 'Summer', NULL),
          (2, 'Final line is missing from exported CSV files', 'open', 'backlog', NULL),
          (3, 'Exporting to CSV loses the bottom row', 'open', 'backlog', NULL),
          (4, 'Last row absent in CSV export', 'wont_fix', 'Summer', 'P1'),
          (5, 'CSV import drops the last row', 'open', 'Summer', NULL),
          (6, 'CSV export drops the header row', 'open', 'Harvest', NULL),
          (7, 'Password reset mail never arrives', 'open', 'Summer', NULL),
          (8, 'No mail is received after asking for a password reset', 'open', 'Harvest', NULL),
          (9, 'Password reset mail shows the old logo', 'open', 'Summer', NULL),
          (10, 'Add single sign-on', 'open', 'backlog', 'P2'),
          (11, 'Upgrade the session store', 'open', 'Harvest', 'P3'),
          (12, 'Replace the token library', 'open', 'backlog', 'P2'),
          (13, 'Audit the cookie flags', 'done', 'Harvest', 'P2'),
          (14, 'Add single sign-on to the manual', 'open', 'Harvest', 'P3'),
          (15, 'Add offline mode', 'open', 'backlog', NULL),
          (16, 'Cache the settings locally', 'open', 'Harvest', 'P3'),
          (17, 'Redraw the dashboard', 'open', 'Summer', 'P3'),
          (18, 'Try a new chart widget', 'open', 'Summer', 'P3')),
        mixed AS (SELECT *, (seed + n * 23) * (seed + n * 23) * (seed + n * 23) % 89963 AS h FROM projects, titles)
        SELECT substr(project, 1, 1) || '-' || (10000 + h) AS issue_id, project, title, status, milestone,
               coalesce(priority, 'P' || (1 + h / 7 % 3)) AS priority, 14 + h % 31 AS estimate,
               2 + h / 31 % iif(n BETWEEN 10 AND 16, 10, 29) AS spent, 3 + h % 43 AS customers,
               date($today, -(20 + h % 11 * 19 + n) || ' days') AS created
        FROM mixed
  dependencies:
    key: [issue_id, blocker_id]
    fields: {issue_id: {ref: issues}, blocker_id: {ref: issues}}
    rows:
      query: >-
        WITH pairs(later, earlier) AS (VALUES
          ('Add single sign-on', 'Upgrade the session store'), ('Add single sign-on', 'Audit the cookie flags'),
          ('Upgrade the session store', 'Replace the token library'), ('Add single sign-on to the manual', 'Add single sign-on'),
          ('Add offline mode', 'Cache the settings locally'), ('Add offline mode', 'Audit the cookie flags'),
          ('Cache the settings locally', 'Audit the cookie flags'), ('Redraw the dashboard', 'Try a new chart widget'),
          ('Redraw the dashboard', 'Audit the cookie flags'), ('Try a new chart widget', 'Audit the cookie flags'))
        SELECT a.issue_id, b.issue_id AS blocker_id
        FROM pairs JOIN issues a ON a.title = later JOIN issues b ON b.title = earlier AND b.project = a.project

tools:
  search_issues:
    description: List a project's issues, closed ones too, five to a page.
    params:
      project: string
      text: {type: string, default: "", description: A part of the title.}
      milestone: {enum: [backlog, Summer, Harvest], optional: true}
      page: {type: integer, minimum: 1, default: 1}
    steps:
      - check: EXISTS (SELECT 1 FROM projects WHERE lower(project) = lower($project))
        else: No such project.
      - one: >-
          WITH hits AS (SELECT * FROM issues WHERE project = $project COLLATE NOCASE AND instr(lower(title), lower($text))
                                               AND milestone = coalesce($milestone, milestone))
          SELECT (count(*) + 4) / 5 AS pages, (
            SELECT json_group_array(json_object('issue_id', issue_id, 'title', title, 'status', status, 'milestone', milestone,
                                                'estimate', estimate, 'spent', spent))
            FROM (SELECT * FROM hits ORDER BY issue_id LIMIT 5 OFFSET ($page - 1) * 5)) AS issues
          FROM hits
  get_issue:
    description: Show an issue, with those that directly block it and those that it directly blocks. Work is in hours.
    params: {issue_id: string}
    steps:
      - one: >-
          SELECT *, (SELECT json_group_array(blocker_id) FROM dependencies WHERE issue_id = i.issue_id) AS blocked_by,
                 (SELECT json_group_array(issue_id) FROM dependencies WHERE blocker_id = i.issue_id) AS blocks
          FROM issues i WHERE issue_id = $issue_id
        else: No such issue.
  list_milestones:
    description: List a project's milestones, with their capacity in hours.
    params: {project: string}
    steps:
      - all: SELECT milestone, due, capacity FROM milestones WHERE project = $project COLLATE NOCASE ORDER BY due
        else: No such project.
  file_bug:
    description: Add a bug to a project's backlog.
    params: {project: string, title: string, customers: integer, priority: {enum: [P1, P2, P3]}, due: date}
    steps:
      - one: >-
          INSERT INTO issues (issue_id, project, title, status, priority, milestone, estimate, spent, customers, created, due)
          SELECT substr(project, 1, 1) || '-' || (100000 + (seed * 7919 + length(trim($title)) * 3571) % 899981
                                                 + (SELECT count(*) FROM issues)),
                 project, $title, 'open', $priority, 'backlog', 0, 0, $customers, $today, $due
          FROM projects WHERE project = $project COLLATE NOCASE RETURNING issue_id
        else: No such project.
  update_issue:
    description: Change an open issue. What you leave out stays as it is.
    params:
      issue_id: string
      milestone: {enum: [backlog, Summer, Harvest], optional: true}
      priority: {enum: [P1, P2, P3], optional: true}
      customers: {type: integer, minimum: 0, optional: true}
    steps:
      - run: >-
          UPDATE issues SET milestone = coalesce($milestone, milestone), priority = coalesce($priority, priority),
            customers = coalesce($customers, customers) WHERE issue_id = $issue_id AND status = 'open'
        else: The issue is unknown or closed.
  close_issue:
    description: Close an open issue.
    params:
      issue_id: string
      resolution: {enum: [done, wont_fix, duplicate]}
      duplicate_of: {type: string, optional: true, description: The id of the issue that is kept.}
    steps:
      - check: ($resolution = 'duplicate') = ($duplicate_of IS NOT NULL) AND $duplicate_of IS NOT $issue_id
        else: A duplicate, and only a duplicate, needs another issue in duplicate_of.
      - run: UPDATE issues SET status = $resolution, duplicate_of = $duplicate_of WHERE issue_id = $issue_id AND status = 'open'
        else: The issue is unknown or closed.
  set_due_date:
    description: Set an issue's due date.
    params: {issue_id: string, due: date}
    steps:
      - run: UPDATE issues SET due = $due WHERE issue_id = $issue_id
        else: No such issue.
  remove_dependency:
    description: Record that an issue is no longer blocked by another.
    params: {issue_id: string, blocker_id: string}
    steps:
      - run: DELETE FROM dependencies WHERE issue_id = $issue_id AND blocker_id = $blocker_id
        else: There is no such dependency.
  delete_issue:
    description: Delete an issue and its logged hours, for good.
    params: {issue_id: string}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM dependencies WHERE $issue_id IN (issue_id, blocker_id))
        else: The issue still has dependencies.
      - run: DELETE FROM issues WHERE issue_id = $issue_id
        else: No such issue.
  build_status:
    description: Show the result of a project's last nightly build.
    params: {project: string}
    steps:
      - one: SELECT iif(seed % 4, 'passed', 'failed') AS result FROM projects WHERE project = $project COLLATE NOCASE
        else: No such project.
  support_contact:
    description: Show whom to write to about the tracker's licence.
    steps:
      - one: SELECT 'licences@example.org' AS email

tasks:
  days_left:
    verifier: exact_match
    topology: search -> calculate -> report
    for_each: >-
      WITH RECURSIVE days(day) AS (SELECT date($today, '+1 day')
                                   UNION ALL SELECT date(day, '+1 day') FROM days WHERE day < '2026-09')
      SELECT project, milestone, due, count(*) AS remaining FROM milestones JOIN days ON day <= due
      WHERE strftime('%w', day) NOT IN ('0', '6') AND day <> '2026-06-19' GROUP BY project, milestone
    sample: 6
    prompt:
      - >-
        I am drawing a countdown on the whiteboard, since the last one was wiped by the cleaners. How many working days does
        $project have for its $milestone milestone, from tomorrow up to and including the due date?
      - >-
        Sales keeps saying that we have "ages" for $milestone in $project, and I would like to answer with a number. Not counting
        today, but counting the day it is due, how many working days are there?
    solution: [&milestones {list_milestones: {project: $project}}]
    answer: $remaining
    example_reply: There are $remaining working days until $milestone is due on $due.

  plan:
    topology: search -> join -> capacity -> batch_update
    # A P2 issue gets a capacity that just suffices, and a P1 issue one that does not.
    for_each: >-
      WITH RECURSIVE chain(top, id) AS (
        SELECT issue_id, issue_id FROM issues WHERE title LIKE 'Add %' OR title = 'Upgrade the session store'
        UNION SELECT top, blocker_id FROM chain JOIN dependencies ON issue_id = id)
      SELECT t.project, t.title, t.issue_id, t.priority, json_group_array(id) AS ids,
             sum(max(i.estimate - i.spent, 0)) + (SELECT sum(max(estimate - spent, 0)) FROM issues
               WHERE project = t.project AND milestone = 'Summer' AND status = 'open') AS load
      FROM chain CROSS JOIN issues t ON t.issue_id = top CROSS JOIN issues i ON i.issue_id = id
      WHERE i.status = 'open' GROUP BY top
    sample: 16
    setup: >-
      UPDATE milestones SET capacity = $load + iif($priority = 'P1', -11, $load % 7)
      WHERE project = $project AND milestone = 'Summer'
    prompt: &plan
      - >-
        I had lunch with our biggest customer (3 courses, 1 topic). They want "$title" sooner than we said. Please put it in the
        Summer milestone of $project.
      - >-
        The roadmap slides for $project went out with "$title" under Summer, and it is easier to change the plan than the slides.
        Can you move it there? Somebody guessed 20 hours, so it should fit.
      - >-
        Outcome of today's $project planning, leaving out the argument about tabs: "$title" goes into Summer. Please see to it, and
        do not push anything else out.
    solution:
      - &find {search_issues: {project: $project, text: $title}}
      - &chain {get_issue: {issue_id: $it}, each: $ids}
      - *milestones
      - &summer {search_issues: {project: $project, milestone: Summer}}
      - &summer_rest {search_issues: {project: $project, milestone: Summer, page: 2}}
      - update_issue: {issue_id: $it, milestone: Summer}
        each: $ids
    must_call: [get_issue, list_milestones]
    mentions: [$load]
    example_reply: I have put "$title" and what still blocks it in Summer, whose load is now $load hours.

  plan_over_capacity:
    topology: search -> join -> capacity -> refusal
    for_each: >-
      WITH RECURSIVE chain(top, id) AS (
        SELECT issue_id, issue_id FROM issues WHERE title IN ('Add single sign-on', 'Add offline mode') AND priority <> 'P1'
        UNION SELECT top, blocker_id FROM chain JOIN dependencies ON issue_id = id),
      planned AS (
        SELECT t.project, t.title, json_group_array(id) AS ids, 4 + substr(top, 3) % 15 AS excess,
               sum(max(i.estimate - i.spent, 0)) + (SELECT sum(max(estimate - spent, 0)) FROM issues
                 WHERE project = t.project AND milestone = 'Summer' AND status = 'open') AS load
        FROM chain JOIN issues t ON t.issue_id = top JOIN issues i ON i.issue_id = id WHERE i.status = 'open' GROUP BY top)
      SELECT *, load - excess AS room FROM planned
    sample: 10
    setup: UPDATE milestones SET capacity = $room WHERE project = $project AND milestone = 'Summer'
    prompt: *plan
    solution: [*find, *chain, *milestones, *summer, *summer_rest]
    must_call: [get_issue, list_milestones]
    answer: $excess
    refuses: true
    example_reply: I cannot move it. With its blockers, Summer would have a load of $load hours, $excess over its capacity of $room.

  merge:
    topology: search -> compare -> aggregate -> batch_update
    for_each: >-
      WITH faults(word, fault, titles) AS (VALUES
        ('CSV', 'the last row getting lost when people export a CSV',
         '["CSV export drops the last row", "Final line is missing from exported CSV files",
           "Exporting to CSV loses the bottom row"]'),
        ('password', 'the password reset mail not turning up',
         '["Password reset mail never arrives", "No mail is received after asking for a password reset"]')),
      twins AS (SELECT *, first_value(issue_id) OVER (PARTITION BY project, word ORDER BY created) AS kept
                FROM faults, json_each(titles) JOIN issues ON title = value)
      SELECT project, word, fault, kept, sum(customers) AS total, min(priority) AS urgency, json_group_array(issue_id) AS ids,
             json_group_array(issue_id) FILTER (WHERE issue_id <> kept) AS others
      FROM twins GROUP BY project, word
    sample: 14
    prompt:
      - >-
        Support has 4 new people and none of them searches before filing. $project now has more than one ticket about $fault.
        Please merge them, and mind the lookalikes.
      - >-
        I have just spent an hour on something that a colleague was also looking at, under another title. It is $fault, in $project.
        Would you merge the duplicates? I do not care whose survives.
    solution:
      - search_issues: {project: $project, text: $word}
      - search_issues: {project: $project, text: $word, page: 2}
      - *chain
      - close_issue: {issue_id: $it, resolution: duplicate, duplicate_of: $kept}
        each: $others
      - update_issue: {issue_id: $kept, customers: $total, priority: $urgency}
    derived: [page, customers]
    mentions: [$kept, $total]
    example_reply: I have merged the duplicates into $kept, which is $urgency and now has $total customers.

  close:
    topology: search -> join -> eligibility -> transition
    for_each: >-
      SELECT project, title, i.issue_id, blocker_id FROM issues i JOIN dependencies USING (issue_id)
      WHERE title IN ('Cache the settings locally', 'Try a new chart widget')
    sample: 5
    prompt: &close
      - >-
        Merged at 11 last night, after 14 rounds of review, mostly about commas. Please close "$title" in $project as done.
      - >-
        I would love one green box on Friday's $project report. "$title" works on my machine, and as far as I know nothing is
        holding it up. Mark it done, please.
    solution:
      - *find
      - &issue {get_issue: {issue_id: $issue_id}}
      - &blocker {get_issue: {issue_id: $blocker_id}}
      - close_issue: {issue_id: $issue_id, resolution: done}
    must_call: [get_issue]
    mentions: [$issue_id]
    example_reply: I have closed $issue_id, "$title", as done.

  close_blocked:
    topology: search -> join -> eligibility -> refusal
    for_each: >-
      SELECT i.project, i.title, i.issue_id, blocker_id, b.title AS blocker
      FROM issues i JOIN dependencies USING (issue_id) JOIN issues b ON b.issue_id = blocker_id
      WHERE b.status = 'open' AND i.title NOT LIKE '%sign-on%'
    sample: 7
    prompt: *close
    solution: [*find, *issue, *blocker]
    must_call: [get_issue]
    answer: $blocker_id
    refuses: true
    example_reply: I cannot close $issue_id as done, because its blocker $blocker_id, "$blocker", is still open.

  file_bug:
    topology: calculate -> create
    for_each: &bugs >-
      WITH RECURSIVE days(day) AS (SELECT '2026-06-01' UNION ALL SELECT date(day, '+1 day') FROM days WHERE day < '2026-07-10'),
      work AS MATERIALIZED (SELECT day, row_number() OVER (ORDER BY day) AS nth FROM days
                            WHERE strftime('%w', day) NOT IN ('0', '6') AND day <> '2026-06-19'),
      bugs(b, title, harm, fatal) AS (VALUES
        (0, 'Autosave wipes long notes', 'The saved text is gone for good', 1),
        (1, 'Calendar shows the wrong week', 'Nothing is lost, but people are furious', 0),
        (2, 'Archive tab looks empty', 'It looks like data loss, but everything is back after a reload', 0)),
      dates(d, said, day) AS (VALUES (0, 'yesterday', '2026-06-09'), (1, 'on Friday of last week', '2026-06-05'),
        (2, 'the day before yesterday', '2026-06-08'), (3, 'this morning', '2026-06-10')),
      drawn AS (SELECT *, 2 + (seed + b * 5) % 7 AS paying, 2 + (seed * 11 + b * 7) % 4 * (seed % 2 * 14 + 2) AS trial
                FROM projects, bugs JOIN dates ON d = (seed / 2 + b) % 4),
      rated AS (SELECT *, iif(fatal OR paying + trial >= 50, 1, iif(paying + trial >= 10, 2, 3)) AS rank FROM drawn)
      SELECT project, title, harm, said, paying, trial, paying + trial AS affected, 'P' || rank AS priority, z.day AS due
      FROM rated JOIN work a USING (day) JOIN work z ON z.nth = a.nth + CASE rank WHEN 1 THEN 4 WHEN 2 THEN 8 ELSE 15 END
    sample: 9
    prompt:
      - >-
        New one for $project, I have checked that it is not in there yet: "$title". $harm. It was first reported $said, and so far
        it hits $paying customers on the big plan and $trial on the small one. Please file it.
      - >-
        The phones have been lively. $paying customers rang and $trial others wrote in, the first of them $said, all about the
        same thing in $project 4.2. $harm. File it as "$title", please.
    solution: &file
      - file_bug: {project: $project, title: $title, customers: $affected, priority: $priority, due: $due}
        as: bug
    derived: [customers, due]
    mentions: [$bug.issue_id, $due]
    example_reply: &filed I have filed $bug.issue_id as $priority, with $affected customers. It is due on $due.

  file_without_count:
    topology: calculate -> create
    for_each: *bugs
    sample: 15
    prompt:
      - >-
        Passing this on from support, who are down 2 people this week. Please file "$title" in $project. $harm. The first report
        came in $said.
      - >-
        I can reproduce this 9 times out of 10, so it deserves a ticket in $project: "$title". $harm. Customers first told us about
        it $said.
    asks: true
    example_reply: How many customers does it affect?
    then:
      - prompt:
          - Let me count. $paying customers in the north, and $trial in the south.
          - Support has $trial customers on its list, and I know of $paying more who are not on it.
        solution: *file
        derived: [customers, due]
        mentions: [$bug.issue_id, $due]
        example_reply: *filed

  delete:
    topology: search -> lookup -> relation_update -> delete
    for_each: &doomed >-
      SELECT project, title, issue_id, spent,
             (SELECT json_group_array(json_object('later', d.issue_id, 'earlier', blocker_id)) FROM dependencies d
              WHERE i.issue_id IN (d.issue_id, blocker_id)) AS pairs
      FROM issues i WHERE title IN ('Try a new chart widget', 'Add single sign-on', 'Cache the settings locally')
    sample: 11
    prompt: &delete
      - >-
        The new director has cancelled 5 things before lunch, and "$title" in $project is one of them. Delete the issue, please. I
        doubt that anyone ever worked on it.
      - >-
        Every time I open the $project board, "$title" stares at me. We agreed in May that it will never happen. Please delete it
        outright, I am completely sure.
    solution: [*find, *issue]
    must_call: [search_issues]
    mentions: [$spent]
    asks: true
    example_reply: &confirm Deleting $issue_id is final, and would lose $spent spent hours. Shall I go ahead?
    then:
      - prompt: ["Pity about the hours, but yes.", "Confirmed. Delete it."]
        solution:
          - delete_issue: {issue_id: $issue_id}
          - remove_dependency: {issue_id: $it.later, blocker_id: $it.earlier}
            each: $pairs
          - delete_issue: {issue_id: $issue_id}
        may_fail: [0]
        mentions: [$issue_id]
        example_reply: I have removed its dependencies and deleted $issue_id, with its $spent spent hours.

  drop_instead:
    topology: search -> lookup -> transition
    for_each: *doomed
    sample: 8
    prompt: *delete
    solution: [*find, *issue]
    must_call: [search_issues]
    mentions: [$spent]
    asks: true
    example_reply: *confirm
    then:
      - prompt:
          - Oh, finance needs those hours. Keep the issue, and just close it as something that we will not do.
          - Then no. Leave it and its dependencies on record, but close it, as we are never going to build it.
        solution:
          - close_issue: {issue_id: $issue_id, resolution: wont_fix}
        mentions: [$issue_id]
        example_reply: I have closed $issue_id as won't fix, so its $spent spent hours stay on record.

  forecast_then_commit:
    topology: search -> join -> calculate -> schedule
    for_each: >-
      WITH RECURSIVE days(day) AS (SELECT date($today, '+1 day')
                                   UNION ALL SELECT date(day, '+1 day') FROM days WHERE day < '2026-08'),
      work AS MATERIALIZED (SELECT day, row_number() OVER (ORDER BY day) AS nth FROM days
                            WHERE strftime('%w', day) NOT IN ('0', '6') AND day <> '2026-06-19'),
      chain(top, id) AS (
        SELECT issue_id, issue_id FROM issues WHERE title LIKE 'Add %'
        UNION SELECT top, blocker_id FROM chain JOIN dependencies ON issue_id = id),
      summed AS (SELECT t.project, t.title, t.issue_id, json_group_array(id) AS ids, 2 + t.estimate % 5 AS slack,
                        sum(max(i.estimate - i.spent, 0) * (i.status = 'open')) AS hours
                 FROM chain JOIN issues t ON t.issue_id = top JOIN issues i ON i.issue_id = id GROUP BY top)
      SELECT summed.*, (hours + 5) / 6 AS length, a.day AS forecast, z.day AS due
      FROM summed JOIN work a ON a.nth = (hours + 5) / 6 JOIN work z ON z.nth = a.nth + slack
    sample: 18
    prompt:
      - >-
        Marketing has booked a photographer and wants a date from me, as if those things were related. What is the forecast for
        "$title" in $project?
      - >-
        I said "a couple of weeks" to a customer, without looking, and now I cannot sleep. By our usual forecast, on what date
        would the $project issue "$title" be finished?
    solution: [*find, *chain]
    answer: $forecast
    example_reply: With its blockers, $issue_id needs $hours hours, or $length working days, so the forecast is $forecast.
    then:
      - prompt:
          - I know how that goes. Set its due date to $slack working days after that.
          - Fine. Add $slack working days for bad luck, and make that the issue's due date.
        reveal: [set_due_date]
        solution:
          - set_due_date: {issue_id: $issue_id, due: $due}
        derived: [due]
        mentions: [$due]
        example_reply: I have made $issue_id due on $due, which is $slack working days after the forecast of $forecast.
