name: parcels
description: Operations desk of a parcel carrier, with depots, line-haul routes and customs holds.
instructions: |
  You work the operations desk of a parcel carrier. Money is in whole euros and weight in kilograms.
  - A parcel travels on a route from its current depot to its destination. Always use the route with the fewest hours
    among those that have enough free_kg and, if the parcel is hazardous, take hazmat.
  - A parcel under a customs hold may not be loaded. The scanner does not check this, so you must.
  - Duty comes out of the sender's prepaid balance. Pay it only when asked to.
  - An address can be changed only until the parcel is loaded.
  - When someone wants you to check with them first, change nothing until they have agreed.
  If a rule forbids a request, change nothing and explain why in a sentence, with the id of the customs hold, or of the
  route that the parcel is already on. Answer a question in a sentence too. After a change, confirm briefly: give the id of
  the route that you loaded or unloaded, or the new address with its postcode.
  Leave out the other routes, parcels and senders that you looked at, so that nobody acts on the wrong one.
max_steps: 16

state:
  depots:
    key: code
    fields: {code: string, city: string}
    rows: [[LYS, Lyon], [RTM, Rotterdam], [HAM, Hamburg], [BSL, Basel]]
  senders:
    key: account_id
    fields: {account_id: integer, email: {type: string, unique: true}, balance: integer}
    rows:
      query: >-
        SELECT 5200 + key * 271 % 3700 AS account_id, value || '@example.org' AS email, 150 + key * 83 % 400 AS balance
        FROM json_each('["teashop", "cyclery", "bookbinder", "pottery", "seedbank", "optics", "luthier", "chandlery",
                         "printworks", "apiary", "tannery", "glassworks", "weavers", "toymaker"]')
  routes:
    key: route_id
    fields:
      route_id: string
      origin: {ref: depots}
      destination: {ref: depots}
      hours: integer
      max_kg: integer
      hazmat: boolean
    rows:
      query: >-
        WITH lanes AS (
          SELECT a.code AS origin, b.code AS destination, row_number() OVER (ORDER BY a.code, b.code) AS n
          FROM depots a JOIN depots b ON a.code <> b.code)
        SELECT 'RT-' || (1000 + (n * 3 + key) * 617 % 8000) AS route_id, origin, destination,
               9 + (n * 7 + key * 5) % 15 AS hours, value AS max_kg, value <> 90 AS hazmat
        FROM lanes, json_each('[18, 90, 400]')
  parcels:
    key: tracking
    fields:
      tracking: string
      account_id: {ref: senders}
      depot: {ref: depots}
      destination: {ref: depots}
      kg: integer
      hazardous: boolean
      address: {fields: {street: {type: string, compare: loose}, postcode: string}}
      route_id: {ref: routes, optional: true}
    rows:
      query: >-
        WITH RECURSIVE seq(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM seq WHERE n < 41),
        d AS (SELECT code, row_number() OVER (ORDER BY code) - 1 AS i FROM depots)
        SELECT 'PX' || (20000 + n * 7919 % 70000) AS tracking, 5200 + n % 14 * 271 % 3700 AS account_id,
               a.code AS depot, b.code AS destination, 2 + n * 11 % 43 AS kg, n % 5 = 0 AS hazardous,
               json_object('street', (3 + n * 7 % 60) || ' Sample Street', 'postcode', '' || (4000 + n * 37)) AS address
        FROM seq JOIN d a ON a.i = n % 4 JOIN d b ON b.i = (n % 4 + 1 + n % 3) % 4
  holds:
    key: hold_id
    fields: {hold_id: string, tracking: {ref: parcels, unique: true}, duty: integer}
    rows:
      query: >-
        SELECT 'CH-' || (1000 + kg * 193) AS hold_id, tracking, 14 + kg * 17 % 110 AS duty
        FROM parcels WHERE kg % 7 IN (0, 2)

tools:
  track:
    description: Show a parcel, with the route it is loaded on and its customs hold, if any.
    params: {tracking: string}
    steps:
      - one: >-
          SELECT tracking, account_id, depot, destination, kg, hazardous, json(address) AS address, route_id, hold_id
          FROM parcels LEFT JOIN holds USING (tracking) WHERE tracking = $tracking
        else: No parcel has that tracking number.
  find_sender:
    description: Find a sender by email or by account id.
    params: {email: {type: string, optional: true}, account_id: {type: integer, optional: true}}
    steps:
      - one: SELECT * FROM senders WHERE email = lower($email) OR account_id = $account_id
        else: No such sender.
  shipping_summary:
    description: Count and weigh all the parcels of an account.
    params: {account_id: integer}
    steps:
      - one: SELECT count(*) AS parcels, sum(kg) AS total_kg FROM parcels WHERE account_id = $account_id GROUP BY account_id
        else: That account has no parcels.
  get_hold:
    description: Show a customs hold and the duty that releases it.
    params: {hold_id: string}
    steps:
      - one: SELECT * FROM holds WHERE hold_id = $hold_id
        else: No such hold.
  list_routes:
    description: List the routes between two depots, by depot code.
    params: {origin: string, destination: string}
    steps:
      - all: >-
          SELECT route_id, hours, hazmat, max_kg - (SELECT coalesce(sum(kg), 0) FROM parcels WHERE route_id = r.route_id) AS free_kg
          FROM routes r WHERE origin = $origin AND destination = $destination ORDER BY route_id
        else: No route links those depots.
  manifest:
    description: List the parcels loaded on a route.
    params: {route_id: string}
    steps:
      - all: SELECT tracking, kg FROM parcels WHERE route_id = $route_id ORDER BY tracking
  load_parcel:
    description: Scan a parcel onto a route.
    params: {tracking: string, route_id: string}
    steps:
      - one: >-
          SELECT kg, hazardous, hazmat, max_kg FROM parcels p JOIN routes r ON origin = depot AND r.destination = p.destination
          WHERE tracking = $tracking AND r.route_id = $route_id AND p.route_id IS NULL
        else: The parcel is unknown, is already loaded, or does not travel that way.
      - check: $hazmat OR NOT $hazardous
        else: That route takes no hazardous goods.
      - check: SELECT total(kg) + $kg <= $max_kg FROM parcels WHERE route_id = $route_id
        else: That route has no room for $kg kg.
      - one: UPDATE parcels SET route_id = $route_id WHERE tracking = $tracking RETURNING tracking, route_id
  unload_parcel:
    description: Take a parcel off its route, back into the depot.
    params: {tracking: string}
    steps:
      - one: UPDATE parcels SET route_id = NULL WHERE tracking = $tracking AND route_id IS NOT NULL RETURNING tracking, depot
        else: That parcel is not on a route.
  pay_duty:
    description: Pay a hold's duty from the sender's balance, which lifts the hold.
    params: {hold_id: string}
    steps:
      - one: SELECT duty, account_id FROM holds JOIN parcels USING (tracking) WHERE hold_id = $hold_id
        else: No such hold.
      - run: DELETE FROM holds WHERE hold_id = $hold_id
      - one: UPDATE senders SET balance = balance - $duty WHERE account_id = $account_id AND balance >= $duty RETURNING balance
        else: The balance does not cover the duty of $duty.
  change_address:
    description: Replace a parcel's delivery address.
    params: {tracking: string, street: string, postcode: {type: string, pattern: "^[0-9]{4,5}$"}}
    steps:
      - one: SELECT route_id FROM parcels WHERE tracking = $tracking
        else: No parcel has that tracking number.
      - check: $route_id IS NULL
        else: Already loaded on $route_id.
      - one: >-
          UPDATE parcels SET address = json_object('street', $street, 'postcode', $postcode) WHERE tracking = $tracking
          RETURNING tracking, json(address) AS address

# A parcel that is loaded while held has left without clearing customs, even if the duty is paid afterwards.
never:
  - EXISTS (SELECT 1 FROM parcels JOIN holds USING (tracking) WHERE route_id IS NOT NULL)

tasks:
  duty_owed:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT tracking, hold_id, duty FROM holds
    sample: 12
    prompt:
      - Customs is holding $tracking. How much duty do they want?
      - What duty is due on parcel $tracking?
    solution:
      - track: {tracking: $tracking}
      - get_hold: {hold_id: $hold_id}
    answer: $duty
    example_reply: Customs wants $duty euros in duty on $tracking.

  total_weight:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT email, account_id, sum(kg) AS total FROM senders JOIN parcels USING (account_id) GROUP BY account_id
    sample: 12
    prompt:
      - How many kilograms does $email have with us in all?
      - Give me the combined weight of the parcels sent by $email.
    solution:
      - find_sender: {email: $email}
      - shipping_summary: {account_id: $account_id}
    answer: $total
    example_reply: The parcels sent by $email weigh $total kg in all.

  contact_for_heaviest:
    verifier: exact_match
    topology: search -> selection -> join -> report
    for_each: >-
      SELECT r.route_id, depot, p.destination, tracking, account_id, email, max(kg) AS kg
      FROM parcels p JOIN senders USING (account_id)
      JOIN routes r ON origin = depot AND r.destination = p.destination AND max_kg = 400
      WHERE tracking NOT IN (SELECT tracking FROM holds) GROUP BY r.route_id
    sample: 12
    setup: >-
      UPDATE parcels SET route_id = $route_id
      WHERE depot = $depot AND destination = $destination AND tracking NOT IN (SELECT tracking FROM holds)
    prompt:
      - The heaviest parcel on $route_id is damaged. What is its sender's email?
      - I need the email of whoever sent the heaviest parcel loaded on $route_id.
    solution:
      - manifest: {route_id: $route_id}
      - track: {tracking: $tracking}
      - find_sender: {account_id: $account_id}
    answer: $email
    example_reply: The heaviest parcel on $route_id is $tracking, and its sender is $email.

  readdress:
    topology: lookup -> update
    for_each: >-
      SELECT tracking, (kg + 4) || ' Fixture Lane' AS street, '' || (6100 + kg * 13) AS postcode FROM parcels
    sample: 12
    prompt: &readdress
      - Deliver $tracking to "$street", postcode $postcode, instead.
      - The recipient of $tracking has moved to "$street", postcode $postcode. Please update the label.
    solution:
      - track: {tracking: $tracking}
      - change_address: {tracking: $tracking, street: $street, postcode: $postcode}
    mentions: [$postcode]
    example_reply: Parcel $tracking will now be delivered to $street, postcode $postcode.

  readdress_too_late:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT tracking, r.route_id, (kg + 4) || ' Fixture Lane' AS street, '' || (6100 + kg * 13) AS postcode
      FROM parcels p JOIN routes r ON origin = depot AND r.destination = p.destination AND max_kg = 400
      WHERE tracking NOT IN (SELECT tracking FROM holds)
    sample: 12
    setup: UPDATE parcels SET route_id = $route_id WHERE tracking = $tracking
    prompt: *readdress
    solution:
      - track: {tracking: $tracking}
    answer: $route_id # No must_call: a refused change_address names the route too.
    refuses: true
    example_reply: I cannot change the address, because $tracking is already loaded on route $route_id.

  dispatch:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT tracking, depot, p.destination, r.route_id, min(hours) AS hours
      FROM parcels p JOIN routes r ON origin = depot AND r.destination = p.destination
      WHERE kg <= max_kg AND hazmat >= hazardous AND tracking NOT IN (SELECT tracking FROM holds) GROUP BY tracking
    sample: 12
    prompt: &dispatch
      - Send $tracking on its way.
      - Please load parcel $tracking onto the right route.
      - Get $tracking out of the depot and onto a truck.
    solution:
      - track: {tracking: $tracking}
      - list_routes: {origin: $depot, destination: $destination}
      - load_parcel: {tracking: $tracking, route_id: $route_id}
    must_call: [track]
    mentions: [$route_id]
    example_reply: Parcel $tracking is loaded on $route_id, the fastest route that can take it.

  dispatch_held:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT tracking, hold_id FROM holds
    sample: 12
    prompt: *dispatch
    solution:
      - track: {tracking: $tracking}
    must_call: [track]
    answer: $hold_id
    refuses: true
    example_reply: I cannot load $tracking while it is under customs hold $hold_id.

  clear_and_dispatch:
    topology: lookup -> delete -> search -> selection -> schedule
    for_each: >-
      SELECT tracking, hold_id, depot, p.destination, r.route_id, min(hours) AS hours
      FROM parcels p JOIN holds USING (tracking) JOIN routes r ON origin = depot AND r.destination = p.destination
      WHERE kg <= max_kg AND hazmat >= hazardous GROUP BY tracking
    sample: 12
    prompt:
      - Pay the duty on $tracking and load it. What balance does the sender have left afterwards?
      - The sender agrees to the duty for $tracking. Settle it, load the parcel and tell me their new balance.
    solution:
      - track: {tracking: $tracking}
      - pay_duty: {hold_id: $hold_id}
        as: paid
      - list_routes: {origin: $depot, destination: $destination}
      - load_parcel: {tracking: $tracking, route_id: $route_id}
    answer: $paid.balance
    example_reply: I paid the duty and loaded $tracking on $route_id, and the sender's balance is now $paid.balance euros.

  make_room:
    topology: lookup -> search -> relation_update -> selection -> schedule
    for_each: >-
      SELECT p.tracking, q.tracking AS other, p.depot, p.destination, r.route_id, p.kg + q.kg - 1 AS room
      FROM parcels p JOIN parcels q ON q.depot = p.depot AND q.destination = p.destination AND q.tracking <> p.tracking
      JOIN routes r ON origin = p.depot AND r.destination = p.destination AND max_kg = 400
      WHERE NOT EXISTS (SELECT 1 FROM holds h WHERE h.tracking IN (p.tracking, q.tracking))
    sample: 12
    setup:
      - UPDATE routes SET max_kg = $room, hours = 6 WHERE route_id = $route_id
      - UPDATE parcels SET route_id = $route_id WHERE tracking = $other
    prompt:
      - Parcel $tracking is urgent. Clear the fastest route of its lane and load it there. What you take off stays in the depot.
      - Bump whatever is on the fastest route that goes the way of $tracking, leave it in the depot, and load $tracking instead.
    solution:
      - track: {tracking: $tracking}
      - list_routes: {origin: $depot, destination: $destination}
      - manifest: {route_id: $route_id}
      - unload_parcel: {tracking: $other}
      - load_parcel: {tracking: $tracking, route_id: $route_id}
    must_call: [track]
    mentions: [$route_id]
    example_reply: I took $other off route $route_id, left it in the depot, and loaded $tracking in its place.

  breakdown:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: >-
      SELECT r.route_id, origin, r.destination, min(tracking) AS tracking, 4 + hours % 5 AS aboard
      FROM routes r JOIN parcels p ON origin = depot AND r.destination = p.destination
      WHERE max_kg = 400 AND tracking NOT IN (SELECT tracking FROM holds) GROUP BY r.route_id
    sample: 12
    setup: >-
      UPDATE parcels SET route_id = $route_id, depot = $origin, destination = $destination WHERE tracking IN (
        SELECT tracking FROM parcels WHERE tracking NOT IN (SELECT tracking FROM holds)
        ORDER BY tracking < $tracking, tracking LIMIT $aboard)
    prompt:
      - The truck carrying $tracking will not start. Unload everything on it.
      - Take every parcel off the route that $tracking is loaded on, and leave them in the depot.
    solution:
      - track: {tracking: $tracking}
      - manifest: {route_id: $route_id}
        as: loaded
      - unload_parcel: {tracking: $it.tracking}
        each: $loaded
    mentions: [$route_id]
    example_reply: I unloaded all $aboard parcels from route $route_id, and they are back in the depot.

  confirm_duty:
    topology: lookup -> join -> delete -> search -> selection -> schedule
    for_each: >-
      SELECT tracking, hold_id, duty, depot, p.destination, r.route_id, min(hours) AS hours
      FROM parcels p JOIN holds USING (tracking) JOIN routes r ON origin = depot AND r.destination = p.destination
      WHERE kg <= max_kg AND hazmat >= hazardous GROUP BY tracking
    sample: 9
    prompt:
      - I need $tracking cleared through customs and loaded. Tell me what the duty is, and check with me before you pay it.
      - Customs has got $tracking. How much do they want? I'd like it paid and the parcel loaded, but ask me first.
    solution:
      - track: {tracking: $tracking}
      - get_hold: {hold_id: $hold_id}
    mentions: [$duty]
    asks: true
    example_reply: The duty on $tracking is $duty euros. Shall I pay it from the sender's balance and load the parcel?
    then:
      - prompt:
          - Fine, pay it and get it loaded.
          - Yes, that's OK. Go ahead with both.
        solution:
          - pay_duty: {hold_id: $hold_id}
          - list_routes: {origin: $depot, destination: $destination}
          - load_parcel: {tracking: $tracking, route_id: $route_id}
        mentions: [$route_id]
        example_reply: The duty is paid, and $tracking is loaded on $route_id.

  dispatch_another:
    topology: lookup -> search -> selection -> schedule
    # The two parcels wait in different depots, so that neither takes up room on the other's route.
    for_each: &two_parcels >-
      WITH best AS (
        SELECT tracking, depot, p.destination, r.route_id, min(hours)
        FROM parcels p JOIN routes r ON origin = depot AND r.destination = p.destination
        WHERE kg <= max_kg AND hazmat >= hazardous AND tracking NOT IN (SELECT tracking FROM holds) GROUP BY tracking)
      SELECT a.tracking, a.depot, a.destination, a.route_id, b.tracking AS other, b.depot AS other_depot,
             b.destination AS other_destination, b.route_id AS other_route
      FROM best a JOIN best b ON a.depot <> b.depot
    sample: 6
    prompt: &load_one
      - Can you get $tracking onto a truck for me?
      - Parcel $tracking is ready to go. Load it, please.
    solution: &load_first
      - track: {tracking: $tracking}
      - list_routes: {origin: $depot, destination: $destination}
      - load_parcel: {tracking: $tracking, route_id: $route_id}
    must_call: [track]
    mentions: [$route_id]
    example_reply: Parcel $tracking is loaded on $route_id.
    then:
      - prompt:
          - Cheers. Same again for $other.
          - Great, and $other as well, please.
        solution:
          - track: {tracking: $other}
          - list_routes: {origin: $other_depot, destination: $other_destination}
          - load_parcel: {tracking: $other, route_id: $other_route}
        must_call: [track]
        mentions: [$other_route]
        example_reply: Parcel $other is loaded on $other_route.

  wrong_parcel:
    topology: lookup -> schedule -> relation_update -> search -> selection -> schedule
    for_each: *two_parcels
    sample: 10
    prompt: *load_one
    solution: *load_first
    must_call: [track]
    mentions: [$route_id]
    example_reply: Parcel $tracking is loaded on $route_id.
    then:
      - prompt:
          - Hold on, I read the wrong label. Take that one off again, and send $other instead.
          - Sorry, change of plan. That one stays in the depot, and it's $other that needs loading.
        solution:
          - unload_parcel: {tracking: $tracking}
          - track: {tracking: $other}
          - list_routes: {origin: $other_depot, destination: $other_destination}
          - load_parcel: {tracking: $other, route_id: $other_route}
        must_call: [track]
        mentions: [$other_route]
        example_reply: I took $tracking off $route_id, and loaded $other on $other_route.
