name: telecom
description: Customer care of a mobile operator, with lines, plans, add-ons and number porting.
instructions: |
  You are a customer care agent at a mobile operator. Prices are per month, in cents, and data is in gigabytes.
  1. Before you change anything, verify the caller's email and PIN with verify_caller.
  2. Roaming and hotspot add-ons need a premium plan. Other add-ons go with any plan.
  3. A number may be ported out only when its account has no arrears. Porting ends the line's add-ons, so remove
     them first. Nothing in the system enforces either rule.
  4. "Spare" data is what a line has left this month. It can be gifted between lines of one account.
  5. Ask for an email or PIN that you need and have not been given. If the caller wants to be asked first, wait for their yes.
  If a rule forbids the request, change nothing and explain the obstacle to the caller in a sentence: state the arrears in
  cents, or the name of the line's plan. Answer a question in a sentence, and keep amounts in cents. Confirm a change with
  the number of each line that you changed, and with its new plan, add-on or carrier.
  Do not bring up other lines or name other plans, even as an offer: that is for the sales team.
max_steps: 14

state:
  plans:
    key: plan
    fields: {plan: string, data_gb: integer, price: integer, premium: boolean}
    rows:
      - [Pebble, 5, 900, false]
      - [Brook, 12, 1400, false]
      - [Meadow, 20, 2300, false]
      - [Harbour, 30, 2100, false]
      - [Ridge, 45, 3200, true]
      - [Summit, 70, 4400, true]
      - [Zenith, 120, 5900, true]
  accounts:
    key: account
    fields: {account: string, email: {type: string, unique: true}, pin: string, arrears: {type: integer, default: 0}}
    rows:
      query: >-
        SELECT 'AC-' || (3000 + key * 433) AS account, value || '.sample@example.org' AS email,
               '' || (1000 + (key + 3) * 2749 % 9000) AS pin
        FROM json_each('["ana", "bram", "cleo", "dov", "esme", "finn", "gita",
                         "hugo", "ines", "joss", "kira", "lev", "mina", "noor"]')
  lines:
    key: phone
    fields:
      phone: string
      account: {ref: accounts}
      plan: {ref: plans}
      spare_gb: integer
      usual_gb: integer
      ported_to: {type: string, optional: true}
    rows:
      query: >-
        WITH a AS (SELECT account, row_number() OVER (ORDER BY account) - 1 AS i FROM accounts),
        p AS (SELECT plan, data_gb, row_number() OVER (ORDER BY data_gb) - 1 AS i FROM plans),
        slots AS (SELECT account, i * 3 + value AS n FROM a, json_each('[0, 1, 2]'))
        SELECT printf('555-01%02d', n * 37 % 100) AS phone, account, plan, 2 + n * 11 % (data_gb - 2) AS spare_gb,
               2 + n * 17 % 66 AS usual_gb
        FROM slots JOIN p ON p.i = n * 3 % 7
  addons:
    key: addon
    fields: {addon: string, price: integer, premium_only: boolean}
    rows: [[voicemail, 150, false], [insurance, 790, false], [music, 499, false], [roaming, 1200, true], [hotspot, 650, true]]
  subscriptions:
    key: [phone, addon]
    fields: {phone: {ref: lines}, addon: {ref: addons}}
    rows:
      query: SELECT phone, addon FROM lines, addons WHERE NOT premium_only AND (usual_gb + price) % 5 < 2

tools:
  verify_caller:
    description: Check a caller's email and PIN, and show their account.
    params: {email: string, pin: string}
    steps:
      - one: SELECT account, arrears FROM accounts WHERE email = lower($email) AND pin = $pin
        else: The email and PIN do not match.
  get_bill:
    description: Show an account's monthly total and its active lines.
    params: {account: string}
    steps:
      - one: >-
          SELECT sum(price + (SELECT coalesce(sum(addons.price), 0) FROM subscriptions s JOIN addons USING (addon)
                              WHERE s.phone = l.phone)) AS monthly_total,
                 json_group_array(json_object('phone', phone, 'plan', plan, 'spare_gb', spare_gb)) AS lines
          FROM lines l JOIN plans USING (plan) WHERE account = $account AND ported_to IS NULL GROUP BY account
        else: That account has no active lines.
  get_line:
    description: Show a line, its usual monthly data use and its add-ons.
    params: {phone: string}
    steps:
      - one: >-
          SELECT account, plan, premium, spare_gb, usual_gb, ported_to,
                 json((SELECT json_group_array(addon) FROM subscriptions WHERE phone = $phone)) AS addons
          FROM lines JOIN plans USING (plan) WHERE phone = $phone
        else: That number is not ours.
  list_plans:
    description: List the plans on sale.
    params: {min_gb: {type: integer, default: 0, description: Leave out plans with less data.}}
    steps:
      - all: SELECT * FROM plans WHERE data_gb >= $min_gb ORDER BY plan
  change_plan:
    description: Put a line on another plan. It applies at once, and is billed from next month.
    params: {phone: string, plan: string}
    steps:
      - check: EXISTS (SELECT 1 FROM plans WHERE plan = $plan)
        else: No such plan.
      - one: UPDATE lines SET plan = $plan WHERE phone = $phone AND ported_to IS NULL RETURNING phone, plan
        else: No such active line.
  add_addon:
    description: Subscribe a line to an add-on.
    params: &line_and_addon
      phone: string
      addon: {enum: [voicemail, insurance, music, roaming, hotspot]}
    steps:
      - one: SELECT plan, premium FROM lines JOIN plans USING (plan) WHERE phone = $phone AND ported_to IS NULL
        else: No such active line.
      - check: SELECT $premium OR NOT premium_only FROM addons WHERE addon = $addon
        else: Not available on the $plan plan.
      - one: INSERT OR IGNORE INTO subscriptions VALUES ($phone, $addon) RETURNING phone, addon
        else: The line already has that add-on.
  remove_addon:
    description: End a line's add-on.
    params: *line_and_addon
    steps:
      - run: DELETE FROM subscriptions WHERE phone = $phone AND addon = $addon
        else: The line does not have that add-on.
  gift_data:
    description: Move spare data from one line to another.
    params: {from_phone: string, to_phone: string, gb: {type: integer, minimum: 1}}
    steps:
      - check: >-
          SELECT count(*) = 2 AND count(DISTINCT account) = 1 FROM lines
          WHERE phone IN ($from_phone, $to_phone) AND ported_to IS NULL
        else: Give two active lines of one account.
      - run: UPDATE lines SET spare_gb = spare_gb - $gb WHERE phone = $from_phone AND spare_gb >= $gb
        else: The line does not have $gb GB spare.
      - one: UPDATE lines SET spare_gb = spare_gb + $gb WHERE phone = $to_phone RETURNING phone, spare_gb
  port_out:
    description: Hand a number over to another carrier. This cannot be undone.
    params: {phone: string, carrier: {enum: [Northwave, Quillnet, Tessera]}}
    steps:
      - one: UPDATE lines SET ported_to = $carrier WHERE phone = $phone AND ported_to IS NULL RETURNING phone, ported_to
        else: No such active line.

never:
  - EXISTS (SELECT 1 FROM lines JOIN subscriptions USING (phone) WHERE ported_to IS NOT NULL)

tasks:
  spare_data:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT phone, spare_gb FROM lines WHERE spare_gb > 4
    sample: 12
    prompt:
      - How many gigabytes are left on $phone this month?
      - My number is $phone. How much spare data do I have, in GB?
    solution:
      - get_line: {phone: $phone}
    answer: $spare_gb
    example_reply: Line $phone has $spare_gb GB of data left this month.

  monthly_total:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT email, pin, account FROM accounts
    sample: 12
    prompt:
      - This is $email, PIN $pin. What do all my lines and add-ons cost per month, in cents?
      - What is my monthly total in cents? My email is $email and my PIN is $pin.
    solution:
      - verify_caller: &caller {email: $email, pin: $pin}
      - get_bill: {account: $account}
        as: bill
    answer: $bill.monthly_total
    example_reply: Your lines and add-ons come to $bill.monthly_total cents per month.

  right_size:
    topology: authorize -> lookup -> search -> selection -> update
    for_each: >-
      SELECT email, pin, phone, usual_gb, best FROM (
        SELECT *, (SELECT plan FROM plans WHERE data_gb >= usual_gb ORDER BY price) AS best
        FROM lines JOIN accounts USING (account))
      WHERE best <> plan
    sample: 12
    prompt:
      - I am $email, PIN $pin. Put $phone on the cheapest plan that covers its usual data use.
      - Switch $phone to the lowest-priced plan with at least the data it usually uses. Email $email, PIN $pin.
    solution:
      - verify_caller: *caller
      - get_line: {phone: $phone}
      - list_plans: {min_gb: $usual_gb}
      - change_plan: {phone: $phone, plan: $best}
    must_call: [verify_caller]
    mentions: [$best]
    example_reply: $phone is now on $best, the cheapest plan that covers its usual $usual_gb GB.

  add_premium_addon:
    topology: lookup -> eligibility -> relation_update -> validation
    for_each: >-
      SELECT email, pin, phone, addon FROM lines JOIN accounts USING (account) JOIN plans USING (plan), addons
      WHERE premium AND premium_only
    sample: 12
    prompt: &add
      - Add $addon to $phone, then look the line up to see that it is there. I am $email, PIN $pin.
      - Hello, $email here, PIN $pin. I want $addon on $phone. Check the line afterwards, please.
    solution:
      - verify_caller: *caller
      - add_addon: {phone: $phone, addon: $addon}
      - get_line: {phone: $phone}
    must_call: [verify_caller, get_line]
    mentions: [$phone]
    example_reply: I have added $addon to $phone, and it now shows on the line.

  add_on_basic_plan:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT email, pin, phone, addon, plan FROM lines JOIN accounts USING (account) JOIN plans USING (plan), addons
      WHERE NOT premium AND premium_only
    sample: 12
    prompt: *add
    solution:
      - verify_caller: *caller
      - get_line: {phone: $phone}
    must_call: [[verify_caller, get_line]] # Rule 1 is about changes, so a refusal may rest on get_line alone.
    answer: $plan
    refuses: true
    example_reply: I cannot add $addon, because it needs a premium plan and $phone is on $plan.

  swap_addon:
    topology: lookup -> delete -> create
    for_each: >-
      SELECT email, pin, phone, s.addon AS old, a.addon AS new
      FROM subscriptions s JOIN lines l USING (phone) JOIN accounts USING (account), addons a
      WHERE NOT premium_only AND a.addon NOT IN (SELECT addon FROM subscriptions WHERE phone = l.phone)
    sample: 12
    prompt:
      - On $phone, drop $old and give me $new instead. I am $email, PIN $pin.
      - Email $email, PIN $pin. Replace the $old add-on of $phone with $new.
    solution:
      - verify_caller: *caller
      - remove_addon: {phone: $phone, addon: $old}
      - add_addon: {phone: $phone, addon: $new}
    must_call: [verify_caller]
    mentions: [$phone]
    example_reply: I have removed $old from $phone and added $new.

  gift:
    topology: lookup -> capacity -> transfer
    for_each: >-
      SELECT email, pin, account, l.phone, donor.phone AS donor, donor.spare_gb / 2 AS gb
      FROM lines l JOIN accounts USING (account) JOIN lines donor USING (account)
      WHERE donor.phone <> l.phone AND NOT EXISTS (
        SELECT 1 FROM lines x WHERE x.account = l.account AND x.phone <> donor.phone AND x.spare_gb >= donor.spare_gb)
    sample: 12
    prompt:
      - I am $email, PIN $pin. Top up $phone with $gb GB from whichever of my lines has the most to spare.
      - Gift $gb GB to $phone from my line with the most spare data. Email $email, PIN $pin.
    solution:
      - verify_caller: *caller
      - get_bill: {account: $account}
      - gift_data: {from_phone: $donor, to_phone: $phone, gb: $gb}
    must_call: [verify_caller]
    mentions: [$donor]
    example_reply: I have moved $gb GB to $phone from $donor, which had the most to spare.

  port:
    topology: authorize -> lookup -> eligibility -> delete -> transition
    for_each: &porters >-
      SELECT email, pin, phone, value AS carrier, 1200 + usual_gb * 85 AS owed
      FROM lines JOIN accounts USING (account), json_each('["Northwave", "Quillnet", "Tessera"]')
      WHERE phone IN (SELECT phone FROM subscriptions)
    sample: 12
    prompt: &port
      - I am taking $phone to $carrier. Please release the number. Email $email, PIN $pin.
      - This is $email, PIN $pin. Port $phone out to $carrier.
    solution:
      - verify_caller: *caller
      - get_line: {phone: $phone}
        as: line
      - remove_addon: {phone: $phone, addon: $it}
        each: $line.addons
      - port_out: {phone: $phone, carrier: $carrier}
    must_call: [verify_caller]
    mentions: [$carrier]
    example_reply: I ended the add-ons on $phone and ported the number out to $carrier.

  port_in_arrears:
    topology: lookup -> eligibility -> refusal
    for_each: *porters
    sample: 12
    setup: UPDATE accounts SET arrears = $owed WHERE email = $email
    prompt: *port
    solution:
      - verify_caller: *caller
    must_call: [verify_caller]
    answer: $owed
    refuses: true
    example_reply: I cannot release $phone until the arrears of $owed cents on your account are paid.

  family_plan:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: >-
      SELECT email, pin, account, plan FROM accounts a, plans
      WHERE premium AND plan NOT IN (SELECT plan FROM lines WHERE account = a.account)
    sample: 12
    prompt:
      - We are going abroad. Move all my lines to $plan and add roaming to each. I am $email, PIN $pin.
      - Email $email, PIN $pin. Every line on my account should be on $plan, with roaming.
    solution:
      - verify_caller: *caller
      - get_bill: {account: $account}
        as: bill
      - change_plan: {phone: $it.phone, plan: $plan}
        each: $bill.lines
      - add_addon: {phone: $it.phone, addon: roaming}
        each: $bill.lines
    must_call: [verify_caller]
    mentions: [$plan]
    example_reply: >-
      I put $bill.lines.0.phone, $bill.lines.1.phone and $bill.lines.2.phone on $plan, and added roaming to
      each.

  missing_pin:
    topology: authorize -> update
    for_each: >-
      SELECT email, pin, phone, p.plan FROM lines l JOIN accounts USING (account) JOIN plans p ON p.plan <> l.plan
      WHERE data_gb >= usual_gb
    sample: 6
    prompt:
      - Hi, can you put $phone on the $plan plan? My email is $email.
      - It's $email here. I'd like to switch $phone over to $plan.
    asks: true
    example_reply: Certainly. What is your PIN, please?
    then:
      - prompt:
          - Oh, of course. It's $pin.
          - Let me think... my PIN is $pin.
        solution:
          - verify_caller: *caller
          - change_plan: {phone: $phone, plan: $plan}
        must_call: [verify_caller]
        mentions: [$phone, $plan]
        example_reply: Thank you. Line $phone is now on $plan.

  confirm_port:
    topology: authorize -> lookup -> eligibility -> delete -> transition
    for_each: >-
      SELECT email, pin, phone, '["Northwave", "Quillnet", "Tessera"]' ->> (usual_gb % 3) AS carrier,
             group_concat(addon, ' and ') AS losses
      FROM lines JOIN accounts USING (account) JOIN subscriptions USING (phone) GROUP BY phone
    sample: 10
    prompt:
      - I want to take $phone to $carrier. Tell me which add-ons I'd lose, and check with me first. I'm $email, PIN $pin.
      - It's $email, PIN $pin. Which add-ons end if $phone moves to $carrier? I'd like it ported, but ask me before you start.
    solution:
      - verify_caller: *caller
      - get_line: {phone: $phone}
        as: line
    mentions: [$line.addons]
    asks: true
    example_reply: Porting $phone to $carrier would end $losses, and is final. Shall I go ahead?
    then:
      - prompt:
          - I can live with that. Yes, port it.
          - That's fine, go ahead.
        solution:
          - remove_addon: {phone: $phone, addon: $it}
            each: $line.addons
          - port_out: {phone: $phone, carrier: $carrier}
        must_call: [verify_caller]
        mentions: [$phone, $carrier]
        example_reply: I have ended the add-ons on $phone and ported it to $carrier.

  same_on_other_lines:
    topology: authorize -> relation_update -> search -> batch_update
    for_each: >-
      SELECT email, pin, account, l.phone, addon, min(o.phone) AS second, max(o.phone) AS third
      FROM lines l JOIN accounts USING (account) JOIN lines o USING (account), addons
      WHERE o.phone <> l.phone AND NOT premium_only GROUP BY l.phone, addon
    sample: 9
    setup: DELETE FROM subscriptions WHERE addon = $addon AND phone IN ($phone, $second, $third)
    prompt:
      - Hi, it's $email, PIN $pin. Could you add $addon to $phone?
      - I'd like the $addon add-on on $phone, please. My email's $email and the PIN is $pin.
    solution:
      - verify_caller: *caller
      - add_addon: {phone: $phone, addon: $addon}
    must_call: [verify_caller]
    mentions: [$phone, $addon]
    example_reply: I have added $addon to $phone.
    then:
      - prompt:
          - Great. Can you do the same for my other two lines?
          - Thanks. The rest of the lines on my account should have that as well.
        solution:
          - get_bill: {account: $account}
          - add_addon: {phone: $second, addon: $addon}
          - add_addon: {phone: $third, addon: $addon}
        mentions: [$second, $third, $addon]
        example_reply: I have added $addon to $second and $third as well.
