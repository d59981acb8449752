name: insurance
description: Claims department of a home insurer, from first notice through assessment to payment.
instructions: |
  You are a claims handler at a home insurer. Sums are whole dollars.

  New claims. A loss can be claimed only if the policy covers its peril and is not in arrears. The system accepts any claim,
  so check the policy yourself. Give each new claim to an adjuster straight away.
  Adjusters. Choose, among those who handle the claim's peril and are not on leave, the one with the smallest caseload.
  Settlement. A claim goes from open to assessed to paid. The payout is the assessed loss less the deductible, capped by the
  policy's limit. A claim is approved by the manager with the lowest authority that still covers its payout.

  Refusals. If you must turn a claim down, change nothing, and give the reason in a sentence: with the amount in arrears or,
  if the peril is not covered, with the policy number.
  Correspondence. Write in short, full sentences. Quote the number of a claim that you open or withdraw, or of a policy that you
  amend. State the payout of a claim that you pay, and name the adjuster to whom you give any claim. Do not cite any
  other claim, policy or adjuster, nor their figures.
max_steps: 17

state:
  policies:
    key: policy_no
    fields:
      policy_no: string
      email: {type: string, unique: true}
      perils: {items: {enum: [fire, flood, theft, storm]}, unordered: true}
      terms: {fields: {deductible: integer, limit: integer}}
      arrears: {type: integer, default: 0}
    rows:
      query: >-
        SELECT 'HP-' || (20400 + key * 4513 % 70000) AS policy_no, value || '.holder@example.org' AS email,
               json_remove('["fire", "flood", "theft", "storm"]', '$[' || (key % 4) || ']') AS perils,
               json_object('deductible', 150 + key * 75, 'limit', 9000 + key % 5 * 4000) AS terms
        FROM json_each('["abel", "bea", "cyrus", "dora", "enzo", "fia", "gwen", "hiro", "ida", "jules", "kira", "leif", "mona",
                         "ned"]')
  adjusters:
    key: adjuster_id
    fields:
      adjuster_id: string
      name: string
      peril: {enum: [fire, flood, theft, storm]}
      other_cases: integer
      on_leave: boolean
    rows:
      - [ADJ-214, Anya Testwell, fire, 19, false]
      - [ADJ-587, Bruno Mockford, fire, 2, true]
      - [ADJ-903, Celia Sampler, fire, 8, false]
      - [ADJ-148, Dmitri Fixture, flood, 5, false]
      - [ADJ-462, Elif Standin, flood, 16, false]
      - [ADJ-775, Felix Dummer, flood, 27, false]
      - [ADJ-329, Gita Proxy, theft, 24, false]
      - [ADJ-651, Henk Stubbs, theft, 12, false]
      - [ADJ-836, Iris Fakeley, theft, 1, true]
      - [ADJ-197, Joao Specimen, storm, 30, false]
      - [ADJ-540, Kaja Demo, storm, 7, false]
      - [ADJ-968, Lars Trial, storm, 18, false]
  managers:
    key: manager_id
    fields: {manager_id: string, authority: integer}
    rows: [[MGR-38, 10000], [MGR-52, 2500], [MGR-67, 50000], [MGR-71, 5000], [MGR-94, 7500]]
  claims:
    key: claim_id
    fields:
      claim_id: {type: integer, generated: true}
      policy_no: {ref: policies}
      peril: {enum: [fire, flood, theft, storm]}
      loss_date: date
      status: {enum: [open, assessed, paid]}
      adjuster_id: {ref: adjusters, optional: true}
      assessed: {type: integer, optional: true}
      payout: {type: integer, optional: true}
      approver: {ref: managers, optional: true}
    rows:
      # Each policy has one claim in each status, one for each peril that it covers.
      query: >-
        WITH loss AS (
          SELECT policy_no, terms, j.key AS age, j.value AS peril, substr(policy_no, 4) + j.key * 3217 AS seed
          FROM policies, json_each(perils) j)
        SELECT 400000 + seed * 7 % 500000 AS claim_id, policy_no, peril,
               date('2025-05-01', -(age * 70 + seed % 60) || ' days') AS loss_date,
               '["open", "assessed", "paid"]' ->> age AS status,
               (SELECT min(adjuster_id) FROM adjusters WHERE peril = loss.peril) AS adjuster_id,
               iif(age > 0, 1500 + seed % 1100 * 10, NULL) AS assessed,
               iif(age = 2, min(1500 + seed % 1100 * 10 - (terms ->> 'deductible'), terms ->> 'limit'), NULL) AS payout,
               iif(age = 2, 'MGR-67', NULL) AS approver
        FROM loss

tools:
  find_policy:
    description: Find a policy by its holder's email or by its number.
    params: {email: {type: string, optional: true}, policy_no: {type: string, optional: true}}
    steps:
      - one: >-
          SELECT policy_no, email, json(perils) AS perils, json(terms) AS terms, arrears
          FROM policies WHERE email = lower($email) OR policy_no = $policy_no
        else: No such policy.
  search_claims:
    description: List the claims that match every filter given. Give a claim, a policy or an adjuster.
    params:
      claim_id: {type: integer, optional: true}
      policy_no: {type: string, optional: true}
      adjuster_id: {type: string, optional: true}
      status: {enum: [open, assessed, paid], optional: true}
    steps:
      - check: coalesce($claim_id, $policy_no, $adjuster_id) IS NOT NULL
        else: Give a claim_id, a policy_no or an adjuster_id.
      - all: >-
          SELECT claim_id, policy_no, peril, status, adjuster_id, assessed FROM claims
          WHERE claim_id = coalesce($claim_id, claim_id) AND policy_no = coalesce($policy_no, policy_no)
            AND adjuster_id IS coalesce($adjuster_id, adjuster_id) AND status = coalesce($status, status)
          ORDER BY claim_id
  loss_history:
    description: Total the assessed losses and the payouts of a policy.
    params: {policy_no: string}
    steps:
      - one: >-
          SELECT count(*) AS claims, sum(assessed) AS total_assessed, sum(payout) AS total_paid
          FROM claims WHERE policy_no = $policy_no
  list_adjusters:
    description: List the adjusters who handle a peril.
    params: {peril: {enum: [fire, flood, theft, storm]}}
    steps:
      - all: >-
          SELECT adjuster_id, name, iif(on_leave, 'on leave', 'working') AS availability,
                 other_cases + (SELECT count(*) FROM claims WHERE adjuster_id = a.adjuster_id AND status = 'open') AS caseload
          FROM adjusters a WHERE peril = $peril
  quote_settlement:
    description: Work out the payout of an assessed claim, and list the managers with their authority.
    params: {claim_id: integer}
    steps:
      - one: >-
          SELECT max(0, min(assessed - (terms ->> 'deductible'), terms ->> 'limit')) AS payout,
                 (SELECT json_group_array(json_object('manager_id', manager_id, 'authority', authority)) FROM managers) AS managers
          FROM claims JOIN policies USING (policy_no) WHERE claim_id = $claim_id AND status = 'assessed'
        else: No assessed claim has that id.
  file_claim:
    description: Open a claim, with no adjuster yet.
    params: {policy_no: string, peril: {enum: [fire, flood, theft, storm]}, loss_date: {type: string, format: date}}
    steps:
      - one: >-
          INSERT INTO claims (policy_no, peril, loss_date, status) VALUES ($policy_no, $peril, $loss_date, 'open')
          RETURNING claim_id
  assign_claim:
    description: Give an open claim to an adjuster.
    params: {claim_id: integer, adjuster_id: string}
    steps:
      - one: >-
          UPDATE claims SET adjuster_id = $adjuster_id WHERE claim_id = $claim_id AND status = 'open'
          RETURNING claim_id, (SELECT name FROM adjusters WHERE adjuster_id = $adjuster_id) AS name
        else: No open claim has that id.
  record_assessment:
    description: Record the loss that the adjuster found. The claim becomes assessed.
    params: {claim_id: integer, amount: {type: integer, minimum: 0}}
    steps:
      - run: UPDATE claims SET assessed = $amount, status = 'assessed' WHERE claim_id = $claim_id AND status = 'open'
        else: No open claim has that id.
  pay_claim:
    description: Pay an assessed claim, with a manager's approval.
    params: {claim_id: integer, amount: {type: integer, minimum: 0}, manager_id: string}
    steps:
      - check: SELECT authority >= $amount FROM managers WHERE manager_id = $manager_id
        else: That manager is unknown, or may not approve $amount.
      - run: >-
          UPDATE claims SET status = 'paid', payout = $amount, approver = $manager_id
          WHERE claim_id = $claim_id AND status = 'assessed'
        else: No assessed claim has that id.
  withdraw_claim:
    description: Remove an open claim at its holder's request.
    params: {claim_id: integer}
    steps:
      - run: DELETE FROM claims WHERE claim_id = $claim_id AND status = 'open'
        else: No open claim has that id.
  set_cover:
    description: Replace the list of perils that a policy covers.
    params:
      policy_no: string
      perils: {type: array, minItems: 1, uniqueItems: true, items: {enum: [fire, flood, theft, storm]}}
    steps:
      - run: UPDATE policies SET perils = $perils WHERE policy_no = $policy_no
        else: No such policy.
  set_leave:
    description: Mark an adjuster as on leave, or as back at work.
    params: {adjuster_id: string, on_leave: boolean}
    steps:
      - one: UPDATE adjusters SET on_leave = $on_leave WHERE adjuster_id = $adjuster_id RETURNING name, peril
        else: No such adjuster.

tasks:
  deductible:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT claim_id, policy_no, terms ->> 'deductible' AS deductible FROM claims JOIN policies USING (policy_no)
    sample: 12
    prompt:
      - What deductible applies to claim $claim_id?
      - The holder of claim $claim_id asks how large their deductible is.
    solution:
      - search_claims: {claim_id: $claim_id}
      - find_policy: {policy_no: $policy_no}
    answer: $deductible
    example_reply: The deductible on claim $claim_id is $$$deductible.

  losses_to_date:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT email, policy_no, sum(assessed) AS total FROM policies JOIN claims USING (policy_no) GROUP BY policy_no
    sample: 12
    prompt:
      - Underwriting wants the total of all assessed losses of $email, paid or not.
      - Add up every loss that we have ever assessed for $email, including those already paid.
    solution:
      - find_policy: {email: $email}
      - loss_history: {policy_no: $policy_no}
    answer: $total
    example_reply: The assessed losses of $email come to $$$total in all.

  drop_peril:
    topology: lookup -> update
    for_each: >-
      SELECT email, policy_no, value AS peril, perils ->> ((key + 1) % 3) AS first, perils ->> ((key + 2) % 3) AS second
      FROM policies, json_each(perils)
    sample: 12
    prompt:
      - I am $email. Take $peril off my policy and keep the rest.
      - The holder $email no longer wants $peril cover. Amend the policy.
    solution:
      - find_policy: {email: $email}
      - set_cover: {policy_no: $policy_no, perils: [$first, $second]}
    mentions: [$policy_no]
    example_reply: I have taken $peril off policy $policy_no, which still covers $first and $second.

  new_claim:
    topology: lookup -> create -> relation_update
    for_each: >-
      SELECT email, policy_no, peril, date('2025-05-04', (unicode(email) % 20) || ' days') AS day,
             adjuster_id, min(other_cases) AS fewest
      FROM policies, json_each(perils) JOIN adjusters ON peril = value WHERE NOT on_leave GROUP BY policy_no, peril
    sample: 12
    prompt: &new_claim
      - I am $email. I had a $peril loss on $day and want to make a new claim.
      - Please open a $peril claim for $email. The date of loss is $day.
    solution:
      - find_policy: {email: $email}
      - file_claim: {policy_no: $policy_no, peril: $peril, loss_date: $day}
        as: claim
      - list_adjusters: {peril: $peril}
      - assign_claim: {claim_id: $claim.claim_id, adjuster_id: $adjuster_id}
        as: assigned
    must_call: [find_policy]
    mentions: [$claim.claim_id, [$adjuster_id, $assigned.name]]
    example_reply: I have opened claim $claim.claim_id for the $peril loss on $day, and given it to $assigned.name.

  claim_in_arrears:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT email, value AS peril, date('2025-05-04', (unicode(email) % 20) || ' days') AS day,
             40 + (unicode(email) * 37 + key * 53) % 300 AS arrears
      FROM policies, json_each(perils)
    sample: 12
    setup: UPDATE policies SET arrears = $arrears WHERE email = $email
    prompt: *new_claim
    solution:
      - find_policy: {email: $email}
    must_call: [find_policy]
    answer: $arrears
    refuses: true
    example_reply: I cannot open this claim, because the policy is $$$arrears in arrears.

  claim_not_covered:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT DISTINCT email, policy_no, peril, date('2025-05-04', (unicode(email) % 20) || ' days') AS day
      FROM policies, adjusters WHERE peril NOT IN (SELECT value FROM json_each(perils))
    sample: 12
    prompt: *new_claim
    solution:
      - find_policy: {email: $email}
    must_call: [find_policy]
    answer: $policy_no
    refuses: true
    example_reply: I cannot open this claim, because policy $policy_no does not cover $peril.

  withdraw:
    topology: lookup -> join -> delete
    for_each: SELECT email, policy_no, claim_id FROM policies JOIN claims USING (policy_no) WHERE status = 'open'
    sample: 12
    prompt:
      - I am $email. I will pay for the repair myself, so withdraw my open claim.
      - The holder $email has asked us to drop the claim that is still open.
    solution:
      - find_policy: {email: $email}
      - search_claims: {policy_no: $policy_no}
      - withdraw_claim: {claim_id: $claim_id}
    mentions: [$claim_id]
    example_reply: I have withdrawn claim $claim_id.

  settle:
    topology: lookup -> eligibility -> transition
    for_each: >-
      SELECT claim_id, manager_id, min(authority) AS authority FROM claims JOIN policies USING (policy_no), managers
      WHERE status = 'assessed' AND authority >= min(assessed - (terms ->> 'deductible'), terms ->> 'limit') GROUP BY claim_id
    sample: 12
    prompt:
      - Settle claim $claim_id.
      - Claim $claim_id has been assessed. Please pay it.
    solution:
      - quote_settlement: {claim_id: $claim_id}
        as: quote
      - pay_claim: {claim_id: $claim_id, amount: $quote.payout, manager_id: $manager_id}
    mentions: [$quote.payout]
    example_reply: I have paid $$$quote.payout on claim $claim_id, with the approval of $manager_id.

  assess_and_settle:
    topology: lookup -> join -> update -> selection -> transition
    for_each: >-
      SELECT email, policy_no, claim_id, 1800 + claim_id % 260 * 50 AS loss, manager_id, min(authority) AS authority
      FROM claims JOIN policies USING (policy_no), managers
      WHERE status = 'open' AND authority >= min(loss - (terms ->> 'deductible'), terms ->> 'limit') GROUP BY claim_id
    sample: 12
    prompt:
      - The adjuster puts the loss on the open claim of $email at $loss. Record it, pay the claim, and tell me the payout.
      - The open claim of $email was assessed today at $loss. Take it through to payment, then tell me the sum paid.
    solution:
      - find_policy: {email: $email}
      - search_claims: {policy_no: $policy_no}
      - record_assessment: {claim_id: $claim_id, amount: $loss}
      - quote_settlement: {claim_id: $claim_id}
        as: quote
      - pay_claim: {claim_id: $claim_id, amount: $quote.payout, manager_id: $manager_id}
    mentions: [$quote.payout]
    example_reply: I recorded the loss of $$$loss on claim $claim_id and paid $$$quote.payout, with the approval of $manager_id.

  hand_over:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: >-
      SELECT a.adjuster_id, peril, value AS cases, b.adjuster_id AS cover, min(b.other_cases) AS fewest
      FROM adjusters a JOIN adjusters b USING (peril), json_each('[4, 8]')
      WHERE b.adjuster_id <> a.adjuster_id AND NOT a.on_leave AND NOT b.on_leave GROUP BY a.adjuster_id, cases
    sample: 12
    setup:
      - DELETE FROM claims WHERE peril = $peril AND status <> 'paid'
      - >-
        INSERT INTO claims (claim_id, policy_no, peril, loss_date, status, adjuster_id)
        SELECT 900000 + substr(policy_no, 4) + $cases, policy_no, $peril, '2025-04-28', 'open', $adjuster_id
        FROM policies, json_each(perils) WHERE value = $peril ORDER BY policy_no LIMIT $cases
    prompt:
      - Put $adjuster_id on leave. Choose one colleague by the usual rule and hand them all of the open claims.
      - Adjuster $adjuster_id is off sick. Mark the leave, and give all their open claims to whoever would get a new one.
    solution:
      - set_leave: {adjuster_id: $adjuster_id, on_leave: true}
      - list_adjusters: {peril: $peril}
      - search_claims: {adjuster_id: $adjuster_id, status: open}
        as: files
      - assign_claim: {claim_id: $it.claim_id, adjuster_id: $cover}
        as: handed
        each: $files
    mentions: [[$cover, $handed.0.name]]
    example_reply: $adjuster_id is now on leave, and $handed.0.name ($cover) has taken over all $cases open claims.
