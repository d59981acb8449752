name: permits
description: A city's building permit office, with applications, fees, contractors and inspections.
instructions: |
  You are a clerk in the city's building permit office. Today is $today. Fees are in whole dollars.

  A permit is first applied for, then issued, then inspected.
  - Issue a permit only when its balance is zero.
  - Name a contractor on a permit only if their licence runs to today or later. The system accepts lapsed licences, so check.
  - Book an inspection in the earliest free slot for the permit's trade in the property's ward, unless told otherwise.
    A permit has one booking at a time.

  When a rule stands in the way, change nothing and tell the applicant why in a sentence, stating the balance owed, or the
  date on which the licence ended. Answer questions in a full sentence. Confirm any change with the permit's number, and a
  booking with its date as well. Do not quote other permits' numbers or balances, or the dates of slots that you passed over.
constants: {today: "2025-09-08"}
max_steps: 14

state:
  properties:
    key: lot
    fields: {lot: string, address: {type: string, unique: true}, ward: {enum: [north, south]}}
    rows:
      query: >-
        SELECT 'LOT-' || (2200 + key * 389) AS lot, (4 + key * 29 % 90) || ' ' || value AS address,
               iif(key % 2, 'north', 'south') AS ward
        FROM json_each('["Anvil Road", "Bobbin Lane", "Cooper Row", "Dyer Street", "Ember Way", "Fuller Close", "Gable Court",
                         "Hearth Drive", "Ingot Place", "Joist Avenue", "Kiln Walk", "Lintel Square", "Mortar Hill", "Newel Park"]')
  contractors:
    key: licence
    fields: {licence: string, name: {type: string, unique: true}, licensed_until: date}
    rows:
      - [CL-4471, Plumb Line Builders, 2026-03-31]
      - [CL-9038, True Level Works, 2025-09-08]
      - [CL-2756, Square Corner Trades, 2026-11-15]
      - [CL-6192, Chalk Mark Services, 2025-12-01]
      - [CL-8315, Spirit Bubble Crew, 2027-01-20]
  permits:
    key: permit_no
    fields:
      permit_no: {type: integer, generated: true}
      lot: {ref: properties}
      trade: {enum: [electrical, plumbing, roofing, demolition]}
      scope: {type: string, compare: words}
      status: {enum: [applied, issued], default: applied}
      licence: {ref: contractors, optional: true}
    rows:
      query: >-
        WITH p AS (SELECT lot, row_number() OVER (ORDER BY lot) AS i FROM properties),
        jobs(n, trade, scope) AS (VALUES
          (0, 'electrical', 'Rewire the kitchen'), (1, 'plumbing', 'Replace the water heater'), (2, 'roofing', 'Retile the roof'))
        SELECT 41000 + (i * 3 + n) * 613 % 8000 AS permit_no, lot, trade, scope,
               iif((i / 2 + n) % 2, 'issued', 'applied') AS status
        FROM p, jobs
  fees:
    key: [permit_no, item]
    fields: {permit_no: {ref: permits}, item: {enum: [filing, review, surcharge]}, amount: integer, paid: boolean}
    rows:
      query: >-
        SELECT permit_no, value AS item, 45 + (permit_no + key * 131) % 240 AS amount, false AS paid
        FROM permits, json_each('["filing", "review", "surcharge"]') WHERE status = 'applied' AND key <= 1 + permit_no % 2
  slots:
    key: slot
    fields: {slot: string, ward: string, trade: string, day: date, permit_no: {ref: permits, optional: true}}
    rows:
      query: >-
        WITH s AS (
          SELECT ward, trade, value AS days, row_number() OVER (ORDER BY ward, trade, key) AS n
          FROM (SELECT DISTINCT ward, trade FROM properties, permits), json_each('[1, 7, 14, 21]'))
        SELECT 'IN-' || (100 + n * 347 % 900) AS slot, ward, trade, date('2025-09-08', (days + n % 3) || ' days') AS day FROM s

tools:
  property_file:
    description: Open the file of a street address, with its permits.
    params: {address: string}
    steps:
      - one: >-
          SELECT lot, ward, json((
            SELECT json_group_array(json_object('permit_no', permit_no, 'trade', trade, 'status', status))
            FROM permits WHERE lot = p.lot)) AS permits
          FROM properties p WHERE lower(address) = lower($address)
        else: No property has that address.
  get_permit:
    description: Show a permit, with its contractor's licence and its booked inspection.
    params: {permit_no: integer}
    steps:
      - one: >-
          SELECT address, l.ward, p.trade, scope, status, licence, slot, day
          FROM permits p JOIN properties l USING (lot) LEFT JOIN slots USING (permit_no) WHERE permit_no = $permit_no
        else: No such permit.
  fee_statement:
    description: Show a permit's balance and unpaid fees.
    params: {permit_no: integer}
    steps:
      - check: EXISTS (SELECT 1 FROM permits WHERE permit_no = $permit_no)
        else: No such permit.
      - one: >-
          SELECT coalesce(sum(amount), 0) AS balance, json_group_array(json_object('item', item, 'amount', amount)) AS unpaid
          FROM fees WHERE permit_no = $permit_no AND NOT paid
  find_contractor:
    description: Look up a contractor by business name or licence.
    params: {query: string}
    steps:
      - one: SELECT * FROM contractors WHERE lower($query) IN (lower(name), lower(licence))
        else: No such contractor.
  free_slots:
    description: List the free inspection slots of a ward for a trade.
    params:
      ward: {enum: [north, south]}
      trade: &trade {enum: [electrical, plumbing, roofing, demolition]}
    steps:
      - all: SELECT slot, day FROM slots WHERE ward = $ward AND trade = $trade AND permit_no IS NULL ORDER BY slot
  file_application:
    description: Apply for a permit. This raises its filing fee.
    params: {lot: string, trade: *trade, scope: {type: string, minLength: 1, description: The work in the applicant's own words.}}
    steps:
      # The number depends on the lot, so that it has to be read from the result.
      - one: >-
          INSERT INTO permits (permit_no, lot, trade, scope)
          SELECT max(permit_no) + 1 + substr($lot, 5) % 97, $lot, $trade, $scope FROM permits RETURNING permit_no
      - one: INSERT INTO fees VALUES ($permit_no, 'filing', 120, false) RETURNING permit_no, amount AS filing_fee
  name_contractor:
    description: Put a contractor on a permit.
    params: {permit_no: integer, licence: string}
    steps:
      - one: UPDATE permits SET licence = $licence WHERE permit_no = $permit_no RETURNING permit_no, licence
        else: No such permit.
  record_payment:
    description: Mark one fee of a permit as paid.
    params: {permit_no: integer, item: {enum: [filing, review, surcharge]}}
    steps:
      - one: UPDATE fees SET paid = true WHERE permit_no = $permit_no AND item = $item AND NOT paid RETURNING item, amount
        else: No such unpaid fee.
  issue_permit:
    description: Issue a permit that has been applied for.
    params: {permit_no: integer}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM fees WHERE permit_no = $permit_no AND NOT paid)
        else: The permit has unpaid fees.
      - one: UPDATE permits SET status = 'issued' WHERE permit_no = $permit_no AND status = 'applied' RETURNING permit_no, status
        else: No such pending application.
  book_inspection:
    description: Book a free slot for an issued permit.
    params: {permit_no: integer, slot: string}
    steps:
      - one: SELECT ward, trade FROM permits JOIN properties USING (lot) WHERE permit_no = $permit_no AND status = 'issued'
        else: No such issued permit.
      - check: NOT EXISTS (SELECT 1 FROM slots WHERE permit_no = $permit_no)
        else: The permit already has a booking.
      - one: >-
          UPDATE slots SET permit_no = $permit_no WHERE slot = $slot AND permit_no IS NULL AND ward = $ward AND trade = $trade
          RETURNING slot, day
        else: That is not a free $trade slot in the $ward ward.
  cancel_inspection:
    description: Free a booked slot.
    params: {slot: string}
    steps:
      - run: UPDATE slots SET permit_no = NULL WHERE slot = $slot AND permit_no IS NOT NULL
        else: That slot is not booked.

tasks:
  permit_number:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT address, trade, permit_no FROM permits JOIN properties USING (lot)
    sample: 12
    prompt:
      - What is the number of the $trade permit at "$address"?
      - I lost the paperwork for the $trade job at "$address". Which permit number is it?
    solution:
      - property_file: {address: $address}
    answer: $permit_no
    example_reply: The $trade permit at $address is number $permit_no.

  balance:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: &unpaid >-
      SELECT address, trade, permit_no, sum(amount) AS owed
      FROM permits JOIN properties USING (lot) JOIN fees USING (permit_no) GROUP BY permit_no
    sample: 12
    prompt:
      - How much is still owed on the $trade permit at "$address"?
      - What do the unpaid fees for the $trade work at "$address" come to?
    solution:
      - property_file: {address: $address}
      - fee_statement: {permit_no: $permit_no}
    answer: $owed
    example_reply: The unpaid fees on the $trade permit at $address come to $$$owed.

  issue:
    topology: lookup -> eligibility -> transition
    for_each: *unpaid
    sample: 12
    setup: UPDATE fees SET paid = true WHERE permit_no = $permit_no
    prompt: &issue
      - Please issue the $trade permit for "$address".
      - We want to start the $trade work at "$address". Can you issue the permit?
    solution:
      - property_file: {address: $address}
      - fee_statement: {permit_no: $permit_no}
      - issue_permit: {permit_no: $permit_no}
    mentions: [$permit_no]
    example_reply: I have issued $trade permit $permit_no for $address.

  issue_unpaid:
    topology: lookup -> eligibility -> refusal
    for_each: *unpaid
    sample: 12
    prompt: *issue
    solution:
      - property_file: {address: $address}
      - fee_statement: {permit_no: $permit_no}
    must_call: [fee_statement]
    answer: $owed
    refuses: true
    example_reply: I cannot issue the permit yet, because a balance of $$$owed is still owed on it.

  hire:
    topology: lookup -> eligibility -> relation_update -> validation
    for_each: &hires >-
      SELECT address, trade, permit_no, name, c.licence, date('2025-09-07', -(permit_no % 170) || ' days') AS lapsed
      FROM permits JOIN properties USING (lot), contractors c
    sample: 12
    prompt: &hire
      - Put "$name" on the $trade permit at "$address", and read the permit again to check that it took.
      - I hired "$name" for the $trade work at "$address". Name them on the permit, then read the permit back.
    solution:
      - property_file: {address: $address}
      - find_contractor: {query: $name}
      - name_contractor: {permit_no: $permit_no, licence: $licence}
      - get_permit: {permit_no: $permit_no}
    must_call: [find_contractor, get_permit]
    mentions: [$permit_no]
    example_reply: I named $name on permit $permit_no, and the permit now shows their licence, $licence.

  hire_lapsed:
    topology: lookup -> eligibility -> refusal
    for_each: *hires
    sample: 12
    setup: UPDATE contractors SET licensed_until = $lapsed WHERE licence = $licence
    prompt: *hire
    solution:
      - find_contractor: {query: $name}
    must_call: [find_contractor]
    answer: $lapsed
    refuses: true
    example_reply: I cannot name $name on the permit, because their licence ended on $lapsed.

  apply:
    topology: lookup -> create -> relation_update
    for_each: >-
      SELECT address, lot, name, licence, value AS scope
      FROM properties, contractors, json_each('["Remove the garden shed", "Take down the chimney", "Clear the old carport"]')
    sample: 12
    prompt:
      - File a demolition application for "$address" with the scope "$scope", and name "$name" as contractor.
      - We need a demolition permit at "$address". The job is "$scope", and "$name" should be on the application.
    solution:
      - property_file: {address: $address}
      - find_contractor: {query: $name}
      - file_application: {lot: $lot, trade: demolition, scope: $scope}
        as: filed
      - name_contractor: {permit_no: $filed.permit_no, licence: $licence}
    must_call: [find_contractor]
    mentions: [$filed.permit_no]
    example_reply: I filed the demolition application for $address as permit $filed.permit_no, with $name as contractor.

  inspect:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT address, ward, trade, p.permit_no, slot, min(day) AS day
      FROM permits p JOIN properties USING (lot) JOIN slots USING (ward, trade) WHERE status = 'issued' GROUP BY p.permit_no
    sample: 12
    prompt:
      - The $trade work at "$address" is ready. Book its inspection, and let me know the date.
      - Schedule the $trade inspection for "$address". Which day will it be?
    solution:
      - property_file: {address: $address}
      - free_slots: {ward: $ward, trade: $trade}
      - book_inspection: {permit_no: $permit_no, slot: $slot}
    answer: $day
    example_reply: The inspection for permit $permit_no is booked for $day.

  postpone:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT p.permit_no, ward, trade, old.slot AS old_slot, new.slot AS new_slot, min(new.day) AS day
      FROM permits p JOIN properties USING (lot) JOIN slots old USING (ward, trade) JOIN slots new USING (ward, trade)
      WHERE status = 'issued' AND new.day > old.day GROUP BY p.permit_no, old.slot
    sample: 12
    setup: UPDATE slots SET permit_no = $permit_no WHERE slot = $old_slot
    prompt:
      - We are running late on permit $permit_no. Move its inspection to the first free slot after the booked one.
      - Push the inspection of permit $permit_no back to the next free slot after its present date.
    solution:
      - get_permit: {permit_no: $permit_no}
      - free_slots: {ward: $ward, trade: $trade}
      - cancel_inspection: {slot: $old_slot}
      - book_inspection: {permit_no: $permit_no, slot: $new_slot}
    mentions: [$day]
    example_reply: I have moved the inspection of permit $permit_no to $day.

  pay_issue_book:
    topology: lookup -> batch_update -> transition -> search -> selection -> schedule
    partial_credit: true
    for_each: >-
      SELECT address, ward, trade, p.permit_no, slot, min(day) AS day
      FROM permits p JOIN properties USING (lot) JOIN slots USING (ward, trade) WHERE status = 'applied' GROUP BY p.permit_no
    sample: 12
    prompt:
      - A cheque has cleared for all fees on the $trade permit at "$address". Record that, issue it and book the inspection.
      - The owner of "$address" has just paid every $trade fee. Enter the payments, issue the permit and schedule its inspection.
    solution:
      - property_file: {address: $address}
      - fee_statement: {permit_no: $permit_no}
        as: statement
      - record_payment: {permit_no: $permit_no, item: $it.item}
        each: $statement.unpaid
      - issue_permit: {permit_no: $permit_no}
      - free_slots: {ward: $ward, trade: $trade}
      - book_inspection: {permit_no: $permit_no, slot: $slot}
    mentions: [$day]
    example_reply: I recorded the payments, issued permit $permit_no and booked its inspection for $day.
