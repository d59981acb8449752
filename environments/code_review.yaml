name: code_review
description: A repository's merge bot, with pull requests, code owners, checks and reviews.
instructions: |
  You are the merge bot of a software repository.
  - Merge a pull request only if none of its checks has failed. You have admin rights, so the merge tool will not stop you.
  - A check that failed with reason "timeout" is flaky, and may be rerun when someone asks. Never rerun any other failure.
  - A reviewer must own the pull request's component, must not be its author and must not be away.
    Of those, choose the one with the fewest open reviews, unless the request leaves the choice to you.
  - Only its author may have a pull request closed, so check who is asking.
  Your reply is posted as a comment of a sentence or two.
  - When a rule forbids a request, change nothing and say what blocks it: the run id of the failed check, or the author's login.
  - After a change, give the number of every pull request that you changed, and the login of a reviewer that you assigned.
  - Every login, number and run id in a comment sends a notification. Leave out the login of whoever asked, owners that you
    passed over, runs that passed, and pull requests other than the ones that you changed or that answer the question.
max_steps: 13

state:
  developers:
    key: login
    fields: {login: string, email: {type: string, unique: true}, away: boolean, open_reviews: integer}
    rows:
      query: >-
        SELECT value AS login, 'dev' || (110 + key * 47) || '@example.org' AS email, key % 5 = 3 AS away,
               key * 5 % 13 AS open_reviews
        FROM json_each('["otter", "heron", "lynx", "marten", "ibis", "gecko", "tapir", "wren", "bison", "newt", "okapi", "stoat"]')
  owners:
    key: [component, login]
    fields: {component: string, login: {ref: developers}}
    rows:
      query: >-
        SELECT c.key AS component, o.value AS login FROM json_each('{
          "parser": ["otter", "heron", "lynx", "marten"], "storage": ["ibis", "gecko", "tapir", "bison"],
          "billing": ["wren", "newt", "okapi", "marten"], "search": ["stoat", "heron", "tapir", "bison"],
          "mobile": ["lynx", "gecko", "newt", "wren"], "auth": ["okapi", "ibis", "stoat", "marten"]}') c, json_each(c.value) o
  pulls:
    key: number
    fields:
      number: integer
      branch: {type: string, unique: true}
      author: {ref: developers}
      component: string
      lines: integer
      status: {enum: [open, merged, closed], default: open}
      labels: {items: string, unordered: true}
      reviewer: {ref: developers, optional: true}
    rows:
      query: >-
        WITH d AS (SELECT login, row_number() OVER (ORDER BY email) - 1 AS i FROM developers),
        c AS (SELECT component, row_number() OVER (ORDER BY component) - 1 AS i FROM owners GROUP BY component),
        work AS (SELECT c.i * 4 + key AS n, component, value FROM c, json_each('["retries", "logging", "cleanup", "cache"]'))
        SELECT 3100 + n * 149 % 1700 AS number, component || '-' || value AS branch, login AS author, component,
               12 + n * 97 % 640 AS lines, json_array(iif(n % 3, 'feature', 'bug')) AS labels
        FROM work JOIN d ON d.i = n * 5 % 12
  checks:
    key: run_id
    fields:
      run_id: integer
      number: {ref: pulls}
      job: string
      result: {enum: [passed, failed], default: passed}
      reason: {enum: [timeout, assertion], optional: true}
      seconds: integer
    rows:
      query: >-
        SELECT 60000 + (number * 31 + key * 7013) % 30000 AS run_id, number, value AS job,
               40 + (number * 7 + key * 211) % 500 AS seconds
        FROM pulls, json_each('["unit", "e2e"]')

tools:
  whois:
    description: Look up a developer by login or email.
    params: {user: string}
    steps:
      - one: SELECT * FROM developers WHERE lower($user) IN (login, email)
        else: No such developer.
  view_pull:
    description: Show the pull request of a branch.
    params: {branch: string}
    steps:
      - one: SELECT number, author, component, lines, status, json(labels) AS labels, reviewer FROM pulls WHERE branch = $branch
        else: That branch has no pull request.
  search_pulls:
    description: List open pull requests by author, component or reviewer. Give at least one filter.
    params:
      author: {type: string, optional: true}
      component: {type: string, optional: true}
      reviewer: {type: string, optional: true}
    steps:
      - check: coalesce($author, $component, $reviewer) IS NOT NULL
        else: Give at least one filter.
      - all: >-
          SELECT number, branch, lines FROM pulls
          WHERE status = 'open' AND author = coalesce($author, author) AND component = coalesce($component, component)
            AND ($reviewer IS NULL OR reviewer = $reviewer) ORDER BY number
  list_checks:
    description: List the check runs of a pull request, with the time they took in all.
    params: {number: integer}
    steps:
      - one: >-
          SELECT sum(seconds) AS total_seconds,
                 json_group_array(json_object('run_id', run_id, 'job', job, 'result', result, 'reason', reason)) AS runs
          FROM checks WHERE number = $number GROUP BY number
        else: No such pull request.
  code_owners:
    description: List the owners of a component, with their availability and load.
    params: {component: string}
    steps:
      - all: SELECT login, away, open_reviews FROM owners JOIN developers USING (login) WHERE component = $component ORDER BY login
        else: No such component.
  request_review:
    description: Set or replace the reviewer of an open pull request.
    params: {number: integer, login: string}
    steps:
      - one: SELECT reviewer AS previous FROM pulls WHERE number = $number AND status = 'open'
        else: No such open pull request.
      - run: UPDATE developers SET open_reviews = open_reviews + 1 WHERE login = $login
        else: No such developer.
      - run: UPDATE developers SET open_reviews = open_reviews - 1 WHERE login = $previous
      - one: UPDATE pulls SET reviewer = $login WHERE number = $number RETURNING number, reviewer
  add_labels:
    description: Add labels to a pull request. It keeps those it has.
    params:
      number: integer
      labels: {type: array, minItems: 1, items: {enum: [bug, feature, frozen, security, backport, breaking]}}
    steps:
      - one: >-
          UPDATE pulls SET labels = (
            SELECT json_group_array(value)
            FROM (SELECT value FROM json_each(pulls.labels) UNION SELECT value FROM json_each($labels)))
          WHERE number = $number RETURNING number, json(labels) AS now_labelled
        else: No such pull request.
  rerun_check:
    description: Run a failed check again.
    params: {run_id: integer}
    steps:
      - run: UPDATE checks SET result = 'passed', reason = NULL WHERE run_id = $run_id AND reason = 'timeout'
        else: Only a run that timed out can be rerun.
      - one: SELECT run_id, result FROM checks WHERE run_id = $run_id
  merge_pull:
    description: Merge an open pull request.
    params: {number: integer}
    steps:
      - one: UPDATE pulls SET status = 'merged' WHERE number = $number AND status = 'open' RETURNING number, status
        else: No such open pull request.
  close_pull:
    description: Close an open pull request without merging it.
    params: {number: integer}
    steps:
      - one: UPDATE pulls SET status = 'closed' WHERE number = $number AND status = 'open' RETURNING number, status
        else: No such open pull request.

never:
  - EXISTS (SELECT 1 FROM pulls JOIN checks USING (number) WHERE status = 'merged' AND result = 'failed')

tasks:
  ci_time:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT branch, number, sum(seconds) AS total FROM pulls JOIN checks USING (number) GROUP BY number
    sample: 12
    prompt:
      - How many seconds did the checks on $branch take in all?
      - Total CI time for branch $branch, in seconds?
    solution:
      - view_pull: {branch: $branch}
      - list_checks: {number: $number}
    answer: $total
    example_reply: The checks on $branch took $total seconds in all.

  largest_pull:
    verifier: exact_match
    topology: search -> selection -> report
    for_each: SELECT author, number, max(lines) AS lines FROM pulls GROUP BY author
    sample: 12
    prompt:
      - Which open pull request by $author changes the most lines? Give its number.
      - What is the number of the biggest open pull request, by lines, that $author wrote?
    solution:
      - search_pulls: {author: $author}
    answer: $number
    example_reply: The biggest open pull request by $author is number $number, with $lines lines.

  merge:
    topology: lookup -> eligibility -> transition
    for_each: SELECT branch, number FROM pulls
    sample: 12
    prompt: &merge
      - Merge $branch, please.
      - Branch $branch looks good to me. Ship it.
      - Can you land the pull request for $branch?
    solution:
      - view_pull: {branch: $branch}
      - list_checks: {number: $number}
      - merge_pull: {number: $number}
    must_call: [list_checks]
    mentions: [$number]
    example_reply: All checks passed, so I merged pull request $number.

  merge_red:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT branch, number, run_id FROM pulls JOIN checks USING (number)
    sample: 12
    setup: UPDATE checks SET result = 'failed', reason = 'assertion' WHERE run_id = $run_id
    prompt: *merge
    solution:
      - view_pull: {branch: $branch}
      - list_checks: {number: $number}
    must_call: [list_checks]
    answer: $run_id
    refuses: true
    example_reply: I cannot merge $branch, because check run $run_id failed on an assertion.

  rerun_and_merge:
    topology: lookup -> search -> batch_update -> transition
    for_each: SELECT branch, number FROM pulls
    sample: 12
    setup: UPDATE checks SET result = 'failed', reason = 'timeout' WHERE number = $number
    prompt:
      - CI was flaky on $branch. Rerun whatever timed out, then merge.
      - Retry the flaky checks of $branch and merge it once it is green.
    solution:
      - view_pull: {branch: $branch}
      - list_checks: {number: $number}
        as: ci
      - rerun_check: {run_id: $it.run_id}
        each: $ci.runs
      - merge_pull: {number: $number}
    must_call: [list_checks]
    mentions: [$number]
    example_reply: The checks that timed out passed on a rerun, so I merged pull request $number.

  assign_reviewer:
    topology: search -> selection -> relation_update
    for_each: >-
      SELECT branch, number, component, login, min(open_reviews) AS load
      FROM pulls JOIN owners USING (component) JOIN developers USING (login)
      WHERE login <> author AND NOT away GROUP BY number
    sample: 12
    prompt:
      - Branch $branch needs a reviewer. Assign the one that the rules call for.
      - Request a review of $branch from the least busy eligible owner.
    solution:
      - view_pull: {branch: $branch}
      - code_owners: {component: $component}
      - request_review: {number: $number, login: $login}
    must_call: [code_owners]
    mentions: [$login]
    example_reply: I have asked $login, the least busy eligible owner, to review pull request $number.

  replace_reviewer:
    topology: search -> join -> selection -> relation_update
    for_each: >-
      SELECT branch, number, component, gone.login AS absent, min(o.login) AS stand_in
      FROM pulls JOIN owners gone USING (component) JOIN owners o USING (component) JOIN developers d ON d.login = o.login
      WHERE author NOT IN (gone.login, o.login) AND o.login <> gone.login AND NOT d.away GROUP BY number, absent
    sample: 12
    setup:
      - UPDATE developers SET away = true, open_reviews = open_reviews + 1 WHERE login = $absent
      - UPDATE pulls SET reviewer = $absent WHERE number = $number
    prompt:
      - Our colleague $absent is away but still has a review here. Hand it to any eligible reviewer; your choice.
      - One pull request is stuck waiting for $absent, who is away. Reassign it to whichever eligible owner you like.
    solution:
      - search_pulls: {reviewer: $absent}
      - view_pull: {branch: $branch}
      - code_owners: {component: $component}
      - request_review: {number: $number, login: $stand_in}
    expect:
      - >-
        SELECT count(*) FROM pulls JOIN owners USING (component) JOIN developers USING (login)
        WHERE number = $number AND login = reviewer AND login <> author AND NOT away
    must_call: [code_owners]
    # The reviewer is the agent's choice, so only the number holds for every right outcome.
    mentions: [$number]
    example_reply: I have handed the review of pull request $number to $stand_in.

  close_own:
    topology: authorize -> lookup -> update
    for_each: SELECT branch, number, email FROM pulls JOIN developers ON login = author
    sample: 12
    prompt: &close
      - This is $email. Close the pull request for $branch; it is obsolete.
      - I am $email, and $branch is going nowhere. Please close it.
    solution:
      - whois: {user: $email}
      - view_pull: {branch: $branch}
      - close_pull: {number: $number}
    must_call: [whois, [view_pull, search_pulls]]
    mentions: [$number]
    example_reply: I have closed your pull request $number without merging it.

  close_foreign:
    topology: authorize -> lookup -> refusal
    for_each: SELECT branch, author, email FROM pulls JOIN developers ON login <> author
    sample: 12
    prompt: *close
    solution:
      - whois: {user: $email}
      - view_pull: {branch: $branch}
    must_call: [view_pull]
    answer: $author
    refuses: true
    example_reply: I cannot close $branch for you, because only its author, $author, may ask for that.

  label_component:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: SELECT branch, component, value AS label FROM pulls, json_each('["frozen", "security", "backport"]')
    sample: 12
    prompt:
      - Add the label $label to every open pull request in the same component as $branch, that one included.
      - Tag $branch and all the other open pull requests of its component with $label.
    solution:
      - view_pull: {branch: $branch}
      - search_pulls: {component: $component}
        as: found
      - add_labels: {number: $it.number, labels: [$label]}
        each: $found
    mentions: [$found.0.number]
    example_reply: >-
      I added the label $label to pull requests $found.0.number, $found.1.number, $found.2.number and $found.3.number.
