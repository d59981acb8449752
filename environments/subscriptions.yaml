name: subscriptions
description: The billing desk of a software firm, with seats, plans, proration, coupons, notice periods and refunds.
constants: {today: "2027-03-10"}
instructions: |
  You run the billing desk of Plinth, a team planning tool. Today is Wednesday $today. Amounts are in euros. The system books
  whatever figure or date you give it, so work each one out yourself, and round to the cent only at the end, halves up.

  Who may ask. Anyone may ask a question, but only a company's owner on record may change anything. Refuse anyone else, and give
  the owner's email. Each of a company's workspaces has its own subscription. If a request does not say which, ask.

  Prices. A period's price is seats x the plan's monthly seat price, less the coupon's percentage. A yearly period costs 10
  months, not 12. A subscription never has fewer seats than its plan's minimum: where it would, use the minimum without asking.

  Growing. More seats and dearer plans start today. Charge (new period price - old period price) x days left / days in the period.
  Days left are renews_on minus today; days in the period are renews_on minus period_start. Report the charge.
  - Look at the subscription's invoices first. If one is unpaid more than 14 days after its due date, refuse, and give its id.
  - If the card is declined, and only then, switch to the backup card without asking and try again.

  Shrinking. Fewer seats start at the next renewal, with no refund. Report the price of the next period. Every member needs a
  seat, except guests. A member is idle if their last sign-in was more than 90 days ago, but admins and bots never count as idle.

  Coupons do not stack. A code is valid through its last day, if the subscription has at least its min_seats. Of the valid codes
  offered, apply only the largest, and only if it beats the coupon in place; report the price of the next period. If none does,
  refuse, and give the code that stays and the price of the next period with it. A coupon in place keeps working after its last
  day, on any plan and number of seats.

  Cancelling. Notice runs from today, for the plan's notice days.
  - A monthly subscription ends on the first renewal date that is on or after the end of notice, with no refund.
  - A yearly one ends when notice ends. Refund the current period's invoice x (renews_on minus the end date) / days in the period,
    less a fee of 45.
  - Either kind, if it was first started at most 14 days ago, ends today instead, and that invoice is refunded in full.

  Outages. Each unplanned incident of 4 hours or more that began in the current period, in the subscription's region, earns two
  days' worth of the current period's invoice. Refund them as one sum against that invoice, and report it.

  Confirming. Before you cancel, give the end date and the refund and ask for a yes; give both again when it is done. Before you
  remove members, list the emails of those who would go and ask for a yes. Do so even if the first message sounds sure. A yes with
  an amendment is still a yes. Never ask for confirmation of anything else, and change nothing when asked only for a quote.

  Replies. Customers mistake a step of a sum for its result, so never show your working: give the amounts and dates that are
  asked for, and no intermediate ones. Write dates out, even today's. Leave out other records' ids, emails, amounts and dates.
max_steps: 24

state:
  plans:
    key: plan
    fields: {plan: string, seat_price: number, min_seats: integer, notice_days: integer}
    rows: [[Team, 9.5, 8, 10], [Business, 16.4, 12, 30], [Enterprise, 27.8, 30, 60]]
  coupons:
    key: code
    fields: {code: string, percent: integer, last_day: date, min_seats: integer}
    rows:
      - [HELLO-K4, 5, 2026-11-30, 1]
      - [MEETUP-R7, 12, 2027-06-30, 1]
      - [PARTNER-X2, 15, 2026-12-31, 1]
      - [THAW-M9, 18, 2027-03-10, 1]
      - [LOYAL-B6, 20, 2026-09-30, 1]
      - [SCALE-T3, 22, 2027-08-31, 28]
      - [FROST-Q8, 30, 2027-03-09, 1]
      - [GIANT-W5, 35, 2027-12-31, 50]
  companies:
    key: company_id
    fields: {company_id: integer, company: string, owner: string}
    rows:
      - [5127, Alder Print, ines.varga@example.org]
      - [7348, Alder Print Studio, tomas.okoro@example.org]
      - [2963, Brindle Freight, mara.lindt@example.org]
      - [8514, Brindle Freight North, yusuf.hale@example.org]
      - [4079, Corvid Labs, petra.amsel@example.org]
      - [6832, Corvid Labs Europe, noel.brandt@example.org]
      - [3691, Dunmere Foods, sana.quill@example.org]
      - [9256, Dunmere Foods Retail, ravi.thorne@example.org]
      - [1748, Elmwick Legal, odile.marsh@example.org]
      - [5905, Elmwick Legal Aid, caspar.nwosu@example.org]
  subscriptions:
    key: subscription_id
    fields:
      subscription_id: string
      company_id: {ref: companies}
      workspace: string
      region: string
      plan: {ref: plans}
      cycle: {enum: [monthly, yearly]}
      seats: integer
      coupon: {ref: coupons, optional: true}
      first_started: date
      period_start: date
      renews_on: date
      card: {enum: [main, backup], default: main}
      seats_at_renewal: {type: integer, optional: true}
      ends_on: {type: date, optional: true}
    rows:
      query: >-
        WITH numbered AS (
          SELECT company_id, value AS workspace, row_number() OVER (ORDER BY key, company_id) AS n
          FROM companies, json_each('["Design", "Operations", "Sales"]') WHERE key < 2 OR company_id % 2),
        dated AS (
          SELECT *, iif(n % 2, 'monthly', 'yearly') AS cycle,
                 date($today, -iif(n % 8 = 4, 3 + n / 2, iif(n % 2, 3 + n * 7 % 25, 17 + n * 53 % 240)) || ' days') AS period_start
          FROM numbered)
        SELECT 'SB-' || (10000 + (n * n * 37 + n * 131) * 733 % 89000) AS subscription_id, company_id, workspace,
               iif(n % 4 = 1, 'north', 'south') AS region, iif(n % 3, 'Team', 'Business') AS plan, cycle,
               17 + n * 11 % 23 AS seats, '[null, "HELLO-K4", "PARTNER-X2", "LOYAL-B6", "PARTNER-X2"]' ->> (n % 5) AS coupon,
               iif(n % 8 = 4, period_start, date(period_start, '-1 year')) AS first_started, period_start,
               date(period_start, iif(n % 2, '+1 month', '+1 year')) AS renews_on
        FROM dated
  # No tool shows this table. It holds each subscription's starting figures, so that the tasks need not repeat the arithmetic.
  figures:
    key: sub
    fields: {sub: string, company: string, email: string, workspace: string, n: integer, percent: integer, factor: number,
             per_seat: number, days: integer, share_left: number, codes: array}
    rows:
      query: >-
        SELECT subscription_id AS sub, company, owner AS email, workspace, 0 + substr(subscription_id, 4) AS n,
               coalesce(percent, 0) AS percent, iif(cycle = 'yearly', 10, 1) * (1 - coalesce(percent, 0) / 100.0) AS factor,
               iif(cycle = 'yearly', 10, 1) * (1 - coalesce(percent, 0) / 100.0) * seat_price AS per_seat,
               CAST(julianday(renews_on) - julianday(period_start) AS integer) AS days,
               (julianday(renews_on) - julianday($today)) / (julianday(renews_on) - julianday(period_start)) AS share_left,
               iif(coupon IS NULL, json_array(), json_array(coupon)) AS codes
        FROM subscriptions JOIN companies USING (company_id) JOIN plans USING (plan) LEFT JOIN coupons ON code = coupon
  invoices:
    key: invoice_id
    fields: {invoice_id: string, sub: {ref: subscriptions}, item: string, due: date, amount: number, status: string}
    rows:
      query: >-
        SELECT 'INV-' || (100000 + (n + key * 4099) * 617 % 899000) AS invoice_id, sub, value AS item,
               CASE key WHEN 0 THEN date(period_start, iif(cycle = 'yearly', '-1 year', '-1 month')) WHEN 1 THEN period_start
                        ELSE date($today, -(8 + n % 7) || ' days') END AS due,
               iif(key = 2, 180 + n % 9 * 20, round((seats - 2 + key * 2) * per_seat, 2)) AS amount,
               iif(key = 2 AND n % 3, 'unpaid', 'paid') AS status
        FROM figures JOIN subscriptions ON subscription_id = sub, json_each('["previous period", "current period", "training"]')
        WHERE key = 1 OR first_started < period_start
  members:
    key: [sub, member]
    fields: {sub: string, member: string, role: string, last_sign_in: date}
    rows:
      query: >-
        SELECT sub, value || (10 + (n + key * 37) % 89) || '@example.org' AS member,
               CASE WHEN key < 2 THEN 'admin' WHEN key = 15 THEN 'bot' WHEN key IN (6, 11) THEN 'guest' ELSE 'editor' END AS role,
               date($today, -(5 + (n + key * (41 + n % 7 * 6)) % 190) || ' days') AS last_sign_in
        FROM figures, json_each('["abel", "bea", "cyrus", "dara", "emil", "faye", "goran", "hedy", "idris", "jola", "kit", "lior",
                                  "mina", "nuno", "orla", "sync"]')
  incidents:
    key: incident_id
    fields: {incident_id: string, region: string, began: string, ended: string, planned: boolean}
    rows:
      - [IC-7215, north, "2027-02-16 03:10", "2027-02-16 09:00", false]
      - [IC-3894, south, "2027-02-20 21:30", "2027-02-21 02:05", false]
      - [IC-6042, north, "2027-02-25 22:45", "2027-02-26 02:45", false]
      - [IC-1957, south, "2027-03-01 10:20", "2027-03-01 14:05", false]
      - [IC-8463, north, "2027-03-06 00:00", "2027-03-06 06:00", true]
      - [IC-2731, south, "2027-03-07 01:00", "2027-03-07 07:00", true]
      - [IC-5508, north, "2027-03-08 07:40", "2027-03-08 12:15", false]
      - [IC-9126, south, "2027-03-08 19:55", "2027-03-09 00:30", false]
      - [IC-4379, north, "2027-03-09 13:35", "2027-03-09 17:20", false]
  declined_cards:
    fields: {sub: string, card: string}
    rows: []
  ledger:
    fields: {sub: string, kind: {enum: [charge, refund]}, amount: {type: number, tolerance: 0.011},
             invoice_id: {ref: invoices, optional: true}}
    rows: []

tools:
  find_companies:
    description: Search companies by part of the name, with their owners and workspaces.
    params: {name: string}
    steps:
      - all: >-
          SELECT company, owner, (SELECT json_group_array(json_object('workspace', workspace, 'subscription_id', subscription_id))
                                  FROM subscriptions WHERE company_id = c.company_id) AS workspaces
          FROM companies c WHERE company LIKE '%' || substr(trim($name), 1, 7) || '%' ORDER BY company_id
  get_subscription:
    description: Show a subscription.
    params: {subscription_id: string}
    steps:
      - one: SELECT * FROM subscriptions WHERE subscription_id = $subscription_id
        else: No such subscription.
  list_plans:
    description: List the plans, with the price of one seat for one month.
    steps: [all: SELECT * FROM plans ORDER BY seat_price]
  get_coupon:
    description: Show a coupon's terms.
    params: {code: string}
    steps:
      - one: SELECT * FROM coupons WHERE code = upper($code)
        else: No such coupon.
  list_invoices:
    description: List a subscription's invoices.
    params: {subscription_id: string}
    steps:
      - all: SELECT invoice_id, item, due, amount, status FROM invoices WHERE sub = $subscription_id ORDER BY due
  list_members:
    description: List the members of a subscription's workspace.
    params: {subscription_id: string}
    steps:
      - all: SELECT member, role, last_sign_in FROM members WHERE sub = $subscription_id ORDER BY member
  list_incidents:
    description: List this year's service incidents, in all regions.
    steps: [all: SELECT * FROM incidents ORDER BY began]
  exchange_rates:
    description: Show today's indicative rates for one euro.
    steps: [one: "SELECT 1.09 AS USD, 0.86 AS GBP, 0.97 AS CHF"]
  storage_used:
    description: Show how much file storage a workspace uses.
    params: {subscription_id: string}
    steps:
      - one: SELECT 40 + n % 300 AS gigabytes FROM figures WHERE sub = $subscription_id
        else: No such subscription.
  grow_subscription:
    description: Raise the seats, the plan or both from today, and charge the card.
    params:
      subscription_id: string
      seats: {type: integer, minimum: 1, optional: true, description: The new total.}
      plan: {enum: [Team, Business, Enterprise], optional: true}
      charge: {type: number, minimum: 0}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM declined_cards JOIN subscriptions USING (card)
                           WHERE sub = subscription_id AND sub = $subscription_id)
        else: The card was declined. Nothing was changed.
      - run: >-
          UPDATE subscriptions SET seats = coalesce($seats, seats), plan = coalesce($plan, plan)
          WHERE subscription_id = $subscription_id
        else: No such subscription.
      - one: INSERT INTO ledger VALUES ($subscription_id, 'charge', $charge, NULL) RETURNING amount AS charged
  switch_card:
    description: Choose the card that pays for a subscription.
    params: {subscription_id: string, card: {enum: [main, backup]}}
    steps:
      - run: UPDATE subscriptions SET card = $card WHERE subscription_id = $subscription_id
        else: No such subscription.
  shrink_at_renewal:
    description: Set a lower number of seats from the next renewal.
    params: {subscription_id: string, seats: {type: integer, minimum: 1, description: The new total.}}
    steps:
      - run: UPDATE subscriptions SET seats_at_renewal = $seats WHERE subscription_id = $subscription_id AND $seats < seats
        else: The subscription is unknown, or that is no fewer seats.
  set_coupon:
    description: Put a coupon on a subscription, in place of any that it has. Does not check the terms.
    params: {subscription_id: string, code: string}
    steps:
      - run: UPDATE subscriptions SET coupon = upper($code) WHERE subscription_id = $subscription_id
        else: No such subscription.
  remove_member:
    description: Remove a member from a workspace, and erase their private boards.
    params: {subscription_id: string, email: string}
    steps:
      - run: DELETE FROM members WHERE sub = $subscription_id AND member = lower($email)
        else: No such member.
  cancel_subscription:
    description: Cancel a subscription for good, and pay out the refund that goes with it.
    params: {subscription_id: string, ends_on: {type: string, format: date}, refund: {type: number, minimum: 0}}
    steps:
      - run: UPDATE subscriptions SET ends_on = $ends_on WHERE subscription_id = $subscription_id AND ends_on IS NULL
        else: The subscription is unknown or already cancelled.
      - run: INSERT INTO ledger SELECT $subscription_id, 'refund', $refund, NULL WHERE $refund > 0
  refund_outages:
    description: Refund part of a paid invoice, to make up for outages.
    params: {invoice_id: string, amount: {type: number, minimum: 0.01}}
    steps:
      - one: >-
          INSERT INTO ledger SELECT sub, 'refund', $amount, invoice_id FROM invoices
          WHERE invoice_id = $invoice_id AND status = 'paid' AND $amount <= amount RETURNING amount AS refunded
        else: The invoice is unknown, unpaid or smaller than that.

# Adding 1e-9 makes a half cent round up, whatever residue the sum has.
tasks:
  price_quote:
    topology: search -> calculate -> report
    for_each: >-
      SELECT plan, value AS staff, 3 + key AS guests, value + 3 + key AS people,
             round(max(value, min_seats) * seat_price * 10, 2) AS price
      FROM plans, json_each('[11, 23, 37]')
    sample: 5
    prompt:
      - We are not customers yet, and our board meets on the 18th. There would be $people of us in the workspace, $guests of them
        outside advisers who would only be guests. What would $plan cost us, paid yearly?
      - Our present tool is going up by 14% and I am shopping around. Could you quote a yearly $plan subscription? $people people
        in all, and that counts $guests guests. We have two offices, if it matters, and no coupon.
    solution: [&plans {list_plans: {}}]
    answer: $price
    example_reply: A yearly $plan subscription would cost €$price. Your $guests guests need no seats, unlike the other $staff.

  notice_quote:
    topology: search -> lookup -> calculate -> report
    for_each: >-
      SELECT sub, company, f.workspace, notice_days, date($today, notice_days || ' days') AS notice_ends,
             min(date(renews_on, value || ' months')) AS ends_on
      FROM figures f JOIN subscriptions ON subscription_id = sub JOIN plans USING (plan), json_each('[0, 1, 2]')
      WHERE cycle = 'monthly' AND date(renews_on, value || ' months') >= notice_ends GROUP BY sub
    sample: 8
    prompt:
      - I do the books at $company and am drafting the budget, which is due on Friday. Do not cancel anything, but if we gave
        notice today on the $workspace workspace, on what date would it end?
      - Only a what-if, as nobody here has decided and half of them are at a trade fair. Say $company cancelled its $workspace
        workspace today. A colleague thinks that it would stop at once. What would the end date really be?
    solution:
      - &find {find_companies: {name: $company}}
      - &get {get_subscription: {subscription_id: $sub}}
      - *plans
    answer: $ends_on
    example_reply: It would end on $ends_on, the first renewal after the $notice_days days of notice run out on $notice_ends.

  add_seats:
    topology: search -> authorize -> eligibility -> calculate -> update
    for_each: &growth >-
      SELECT sub, company, email, f.workspace, json(codes) AS codes, 5 + n % 8 AS joiners, 2 + n % 2 AS guests,
             seats + 3 + n % 8 - n % 2 AS total, round((3 + n % 8 - n % 2) * per_seat * share_left, 2) AS charge
      FROM figures f JOIN subscriptions ON subscription_id = sub
    sample: 12
    prompt: &add_seats
      - Morning, $email here from $company. We won the tender at last (third try!), so $joiners people are joining the $workspace
        workspace. Of those, $guests are the client's and will only be guests. Please buy a seat today for each newcomer who needs
        one, on top of all that we have now. I will send the invitations myself.
      - >-
        Forwarding from our HR: "$joiners starters for $workspace, of whom $guests are auditors (guests only). Laptops come on the
        22nd, desks on floor 4." Can you add the extra seats for them right away? Any spare ones are spoken for. I am $email, and
        the company is $company.
      - This is $email at $company, writing from a train, so forgive the typos. Our $workspace workspace needs additional seats
        from today, over our current number, for $joiners new people less the $guests of them who are guests. Last year a
        colleague of yours charged us for a whole period, which I hope will not happen again.
    solution: &grow
      - *find
      - *get
      - *plans
      - &coupon {get_coupon: {code: $it}, each: $codes}
      - &invoices {list_invoices: {subscription_id: $sub}}
      - grow_subscription: {subscription_id: $sub, seats: $total, charge: $charge}
    derived: [seats, charge]
    must_call: [list_invoices]
    mentions: [$charge]
    tolerance: 0.011
    example_reply: &grown Your $workspace workspace now has $total seats, and I have charged €$charge for the rest of the period.

  add_seats_in_arrears:
    topology: search -> eligibility -> refusal
    for_each: >-
      SELECT sub, company, email, workspace, 6 + n % 7 AS joiners, 2 + n % 2 AS guests, invoice_id, 15 + n % 9 AS late
      FROM figures JOIN invoices USING (sub) WHERE item = 'training'
    sample: 7
    setup: UPDATE invoices SET status = 'unpaid', due = date($today, -$late || ' days') WHERE invoice_id = $invoice_id
    prompt: *add_seats
    solution: [*find, *invoices]
    mentions: [$invoice_id]
    refuses: true
    example_reply: I cannot add seats while invoice $invoice_id is unpaid, as it is $late days past its due date.

  add_seats_not_the_owner:
    topology: search -> authorize -> refusal
    for_each: >-
      SELECT company, f.email AS owner, min(member) AS email, workspace, 5 + n % 8 AS joiners, 2 + n % 2 AS guests
      FROM figures f JOIN members USING (sub) WHERE role = 'admin' GROUP BY company
    sample: 4
    prompt: *add_seats
    solution: [*find]
    mentions: [$owner]
    refuses: true
    example_reply: I cannot add seats at your request. Only the owner on record for $company, $owner, may change the subscription.

  upgrade_on_a_declined_card:
    topology: search -> eligibility -> calculate -> update -> update
    for_each: >-
      SELECT sub, company, email, f.workspace, json(codes) AS codes, p.plan, max(seats, min_seats) AS total,
             round((max(seats, min_seats) * seat_price * factor - seats * per_seat) * share_left, 2) AS charge
      FROM figures f JOIN subscriptions s ON subscription_id = sub
      JOIN plans p ON p.plan = iif(s.plan = 'Team' AND n % 3, 'Business', 'Enterprise')
    sample: 9
    setup: INSERT INTO declined_cards VALUES ($sub, 'main')
    prompt:
      - Our insurer sent a 40-page questionnaire and wants audit logs, which I gather means $plan. Please move the $workspace
        workspace of $company up to it today, and leave our other workspaces alone. Thanks, $email
      - $email here, for $company. We went back and forth for 3 weeks and the $workspace people won, so upgrade their workspace to
        $plan now. Nobody is joining or leaving. A salesman once talked of 25% off, but I never got a code, so never mind that.
    solution:
      - *find
      - *get
      - *plans
      - *coupon
      - *invoices
      - &upgrade {grow_subscription: {subscription_id: $sub, plan: $plan, seats: $total, charge: $charge}}
      - switch_card: {subscription_id: $sub, card: backup}
      - *upgrade
    may_fail: [5]
    derived: [seats, charge]
    must_call: [list_invoices]
    mentions: [$charge]
    tolerance: 0.011
    example_reply: $workspace is now on $plan with $total seats. Your card was declined, so I charged €$charge to the backup.

  best_coupon:
    topology: search -> compare -> eligibility -> update
    for_each: >-
      SELECT sub, company, email, f.workspace, json(codes) AS codes, 'SCALE-T3' AS first,
             iif(n % 2, 'FROST-Q8', 'GIANT-W5') AS second, iif(n % 3, 'THAW-M9', 'MEETUP-R7') AS third, c.code AS best,
             c.percent, round(seats * per_seat / (100 - f.percent) * (100 - c.percent), 2) AS price
      FROM figures f JOIN subscriptions ON subscription_id = sub JOIN coupons c ON c.code = iif(seats >= 28, first, third)
      WHERE c.percent > f.percent
    sample: 10
    prompt: &coupons
      - I cleared out my inbox (2,300 unread) and found the codes $first, $second and $third. Please put as much of that as you
        can on the $workspace workspace of $company. I am $email.
      - $email from $company here. Our intern came home from your conference with a tote bag, a mug and the codes $third, $first
        and $second. She says that they add up to more than half off. Apply whatever we may have to $workspace, would you?
    solution:
      - *find
      - *get
      - *plans
      - *coupon
      - &first {get_coupon: {code: $first}}
      - &second {get_coupon: {code: $second}}
      - &third {get_coupon: {code: $third}}
      - set_coupon: {subscription_id: $sub, code: $best}
    mentions: [$price]
    tolerance: 0.011
    example_reply: Coupons do not stack, so I applied only $best, for $percent% off. Your next period costs €$price.

  no_better_coupon:
    topology: search -> compare -> refusal
    for_each: >-
      SELECT sub, company, email, f.workspace, coupon AS code, json(codes) AS codes, round(seats * per_seat + 1e-9, 2) AS price,
             iif(seats < 28, 'SCALE-T3', 'GIANT-W5') AS first, 'FROST-Q8' AS second,
             iif(percent > 18, 'THAW-M9', 'MEETUP-R7') AS third
      FROM figures f JOIN subscriptions ON subscription_id = sub WHERE percent >= 15
    sample: 6
    prompt: *coupons
    solution: [*find, *get, *plans, *coupon, *first, *second, *third]
    mentions: [$code, $price]
    tolerance: 0.011
    refuses: true
    example_reply: I cannot apply these codes, as no valid one beats your $code. It stays, and your next period costs €$price.

  which_workspace:
    topology: search -> eligibility -> calculate -> update
    for_each: *growth
    sample: 13
    prompt:
      - Hello, $email of $company here. One of our teams is taking on $joiners people, $guests of them only as guests, and their
        manager has been at my door since 8. Please buy extra seats today for those who need one, on top of what that team has.
      - We have $joiners people arriving at $company, counting $guests guests, all for the same workspace. Add new seats for them
        now, please, and do not count on any spare ones. The welcome lunch is on the 19th. Regards, $email
    asks: true
    example_reply: Gladly. Which of your workspaces are the seats for?
    then:
      - prompt: ["Oh, sorry. It is $workspace.", "The $workspace one. I forget that we have more than one."]
        solution: *grow
        derived: [seats, charge]
        must_call: [list_invoices]
        mentions: [$charge]
        tolerance: 0.011
        example_reply: *grown

  cancel:
    topology: search -> authorize -> calculate -> transition
    for_each: >-
      SELECT sub, company, email, f.workspace, first_started >= date($today, '-14 days') AS fresh,
             date($today, iif(first_started >= date($today, '-14 days'), 0, notice_days) || ' days') AS ends_on,
             iif(first_started >= date($today, '-14 days'), amount,
                 round(amount * (share_left - 1.0 * notice_days / days) - 45, 2)) AS refund
      FROM figures f JOIN subscriptions ON subscription_id = sub JOIN plans USING (plan) JOIN invoices USING (sub)
      WHERE cycle = 'yearly' AND item = 'current period'
    sample: 11
    prompt:
      - This is $email. $company is merging two departments, and after 5 meetings it is settled that the $workspace workspace
        goes. Cancel it, and send back whatever we are owed. It is no fault of yours; people liked the calendar.
      - Please cancel the $workspace subscription of $company. Our accountant reckons that we get about half back, but she also
        thought that we paid monthly. We exported our 60 boards yesterday. From $email
    solution: [*find, *get, *plans, *invoices]
    mentions: [$ends_on, $refund]
    tolerance: 0.011
    asks: true
    example_reply: The $workspace subscription would end on $ends_on, with a refund of €$refund. Shall I cancel it?
    then:
      - prompt: ["Yes, go ahead.", "That will do. Yes, cancel it."]
        solution: [cancel_subscription: {subscription_id: $sub, ends_on: $ends_on, refund: $refund}]
        derived: [ends_on, refund]
        mentions: [$ends_on, $refund]
        tolerance: 0.011
        example_reply: I have cancelled it. It ends on $ends_on, and €$refund is on its way back to you.

  clear_out_idle_members:
    topology: search -> selection -> batch_update -> calculate -> update
    for_each: >-
      WITH idle AS (SELECT * FROM members WHERE role IN ('editor', 'guest') AND last_sign_in < date($today, '-90 days')),
      kept AS (SELECT sub, max(member) AS spared, json_group_array(member) AS listed, sum(role = 'editor') AS editors,
                      count(*) - 1 AS removed FROM idle GROUP BY sub HAVING count(*) > 2)
      SELECT sub, company, email, f.workspace, json(codes) AS codes, spared, json(listed) AS listed, removed, seats, renews_on,
             (SELECT json_group_array(member) FROM idle WHERE sub = f.sub AND member <> spared) AS leaving,
             max(min_seats, 14 - editors + (role = 'editor')) AS total,
             round(max(min_seats, 14 - editors + (role = 'editor')) * per_seat + 1e-9, 2) AS price
      FROM figures f JOIN kept USING (sub) JOIN members USING (sub) JOIN subscriptions ON subscription_id = sub
      JOIN plans USING (plan) WHERE member = spared AND first_started < period_start
    sample: 15
    prompt:
      - Spring cleaning at $company! Our security review (item 7 of 31) says that old logins must go. Please remove all the idle
        members from the $workspace workspace. I am $email.
      - $email writing for $company. The people list in $workspace is full of faces that I have not seen since the summer party.
        Throw out whoever counts as idle under your rules, guests too.
    solution: [*find, list_members: {subscription_id: $sub}]
    mentions: [$listed]
    asks: true
    example_reply: "These members are idle and would be removed: $listed. Shall I go ahead?"
    then:
      - prompt:
          - Wait, $spared is on parental leave and must stay. Yes to the rest. Then cut our seats to as few as we can have.
          - Yes, but keep $spared after all. And from the renewal, bring the seats down to the fewest possible for those left.
        solution:
          - *get
          - *plans
          - *coupon
          - remove_member: {subscription_id: $sub, email: $it}
            each: $leaving
          - shrink_at_renewal: {subscription_id: $sub, seats: $total}
        derived: [seats]
        mentions: [$price]
        tolerance: 0.011
        example_reply: >-
          I kept $spared and removed the other $removed. From the renewal on $renews_on you have $total seats in place of $seats,
          and that period costs €$price.

  seats_then_outages:
    topology: search -> calculate -> update; search -> aggregate -> create
    for_each: >-
      SELECT sub, company, email, f.workspace, json(codes) AS codes, 7 + n % 6 AS joiners, 2 + n % 2 AS guests,
             seats + 5 + n % 6 - n % 2 AS total, round((5 + n % 6 - n % 2) * per_seat * share_left + 1e-9, 2) AS charge, invoice_id,
             round(count(*) * 2.0 * amount / days, 2) AS refund
      FROM figures f JOIN subscriptions ON subscription_id = sub JOIN invoices USING (sub) JOIN incidents USING (region)
      WHERE item = 'current period' AND NOT planned AND began >= period_start AND unixepoch(ended) - unixepoch(began) >= 4 * 3600
      GROUP BY sub
    sample: 14
    prompt: *add_seats
    solution: *grow
    derived: [seats, charge]
    must_call: [list_invoices]
    mentions: [$charge]
    tolerance: 0.011
    example_reply: *grown
    then:
      - prompt:
          - Thanks. While I have you, that workspace has been down more than I like. Please refund what the outages earn us.
          - Good. One more thing, we lost what felt like a week to your downtime there. Pay us whatever is due for this period.
        reveal: [refund_outages]
        solution:
          - list_incidents: {}
          - refund_outages: {invoice_id: $invoice_id, amount: $refund}
        derived: [amount]
        mentions: [$refund]
        tolerance: 0.011
        example_reply: I am sorry about the downtime. I have refunded €$refund against invoice $invoice_id.
