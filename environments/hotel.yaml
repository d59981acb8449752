name: hotel
description: Front desk of a small hotel, with rooms, stays and the folios that guests settle when they leave.
constants: {today: "2025-06-10"}
instructions: |
  You are the receptionist of the Fixture Arms. Today is $today. A stay covers the nights from arrival up to, but not
  including, departure. Prices are whole euros.
  House rules:
  1. A new booking or a room move gets the cheapest free room that sleeps the party, and a step-free one if they ask for it.
  2. A guest may check in only to a clean room. Look at its status, and if it is dirty, have it cleaned first.
  3. A guest may check out only when their folio shows a balance of 0. Take a payment only when the guest offers one.
  4. An extension keeps the same room, so it is forbidden if another stay has that room on any of the extra nights.
  5. Ask for any detail that you cannot look up, and when a guest wants to be asked first, change nothing until they agree.
  If a rule forbids the request, change nothing and explain politely, with the balance owed (rule 3) or the id of the stay in
  the way (rule 4). That is the one stay id to give: the guest has no use for their own.
  Speak as you would across the desk, in a sentence or two. Confirm a booking, move, check-in or check-out with the room number,
  an extension with the new departure date, and a charge or payment with its amount. Keep other rooms, guests and bills out of it.
max_steps: 14

state:
  rooms:
    key: room
    fields: {room: integer, sleeps: integer, rate: integer, step_free: boolean, clean: {type: boolean, default: true}}
    rows:
      query: >-
        WITH RECURSIVE seq(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM seq WHERE n < 23)
        SELECT 101 + n / 6 * 100 + n % 6 * 3 AS room, 2 + n % 3 AS sleeps, 70 + n % 3 * 20 + n * 7 % 24 * 3 AS rate,
               n % 4 < 2 AS step_free
        FROM seq
  guests:
    key: guest_id
    fields: {guest_id: integer, name: {type: string, unique: true, compare: loose}}
    rows:
      query: >-
        SELECT 2300 + key * 337 % 5000 AS guest_id, value || ' ' || iif(key % 2, 'Mockridge', 'Sampleton') AS name
        FROM json_each('["Alma", "Boris", "Carys", "Dario", "Edda", "Farid", "Greta", "Hugo", "Ines", "Jonas", "Keiko", "Luca",
                         "Mara", "Nils", "Odile", "Pavel", "Rhea", "Sami", "Tove", "Uri", "Vera", "Wim", "Yara", "Zeno"]')
  stays:
    key: stay_id
    fields:
      stay_id: {type: integer, generated: true}
      guest_id: {ref: guests}
      room: {ref: rooms}
      party: integer
      arrival: date
      departure: date
      status: {enum: [booked, in_house, departed]}
    rows:
      # Half of the guests are in the house. The others have booked the same rooms for later.
      query: >-
        WITH g AS (SELECT guest_id, row_number() OVER (ORDER BY name) - 1 AS n FROM guests),
             r AS (SELECT room, sleeps, row_number() OVER (ORDER BY room) - 1 AS n FROM rooms)
        SELECT 50000 + guest_id * 71 % 40000 AS stay_id, guest_id, room, sleeps - g.n % 2 AS party,
               date($today, iif(g.n < 12, -1 - g.n % 3, 8 + g.n % 4) || ' days') AS arrival,
               date($today, iif(g.n < 12, 1 + g.n % 3, 13 + g.n % 3) || ' days') AS departure,
               iif(g.n < 12, 'in_house', 'booked') AS status
        FROM g JOIN r ON r.n = g.n % 12 * 2
  folio_lines:
    key: line_id
    fields:
      line_id: {type: integer, generated: true}
      stay_id: {ref: stays}
      item: {enum: [room, breakfast, minibar, parking, spa, payment]}
      amount: integer
    rows:
      query: >-
        SELECT 300000 + (stay_id + key * 389) * 13 % 600000 AS line_id, stay_id, value AS item,
               iif(value = 'room', rate * 2, 6 + (stay_id + key * 11) % 31) AS amount
        FROM stays JOIN rooms USING (room), json_each('["room", "minibar", "breakfast", "minibar", "parking"]')
        WHERE status = 'in_house'

tools:
  find_guest:
    description: Find a guest by full name, with their stay.
    params: {name: string}
    steps:
      - all: >-
          SELECT guest_id, stay_id, room, party, arrival, departure, status
          FROM guests LEFT JOIN stays USING (guest_id) WHERE lower(name) = lower($name)
        else: No guest has that name.
  register_guest:
    description: Add a guest who has never stayed before.
    params: {name: string}
    steps:
      - one: INSERT INTO guests (name) VALUES ($name) RETURNING guest_id
  room_status:
    description: Show a room, whether it is clean, and the stays that hold it.
    params: {room: integer}
    steps:
      - all: >-
          SELECT rate, iif(clean, 'clean', 'dirty') AS housekeeping, stay_id, name, arrival, departure, status
          FROM rooms r LEFT JOIN stays s ON s.room = r.room AND status <> 'departed' LEFT JOIN guests USING (guest_id)
          WHERE r.room = $room ORDER BY arrival
        else: No such room.
  free_rooms:
    description: List the six cheapest rooms that are free for the dates and sleep the party, in room order.
    params:
      arrival: {type: string, format: date}
      departure: {type: string, format: date}
      party: {type: integer, minimum: 1}
      step_free: {type: boolean, default: false, description: List only step-free rooms.}
    steps:
      - all: >-
          SELECT * FROM (
            SELECT room, sleeps, rate FROM rooms WHERE sleeps >= $party AND step_free >= $step_free AND room NOT IN (
              SELECT room FROM stays WHERE status <> 'departed' AND arrival < $departure AND departure > $arrival)
            ORDER BY rate LIMIT 6)
          ORDER BY room
  book:
    description: Book a room for a guest.
    params:
      guest_id: integer
      room: integer
      party: {type: integer, minimum: 1}
      arrival: {type: string, format: date}
      departure: {type: string, format: date}
    steps:
      - check: $today <= $arrival AND $arrival < $departure
        else: A stay starts today or later and lasts at least a night.
      - check: >-
          SELECT sleeps >= $party AND room NOT IN (
            SELECT room FROM stays WHERE status <> 'departed' AND arrival < $departure AND departure > $arrival)
          FROM rooms WHERE room = $room
        else: The room is unknown, too small or taken.
      - one: >-
          INSERT INTO stays (guest_id, room, party, arrival, departure, status)
          VALUES ($guest_id, $room, $party, $arrival, $departure, 'booked') RETURNING stay_id
  amend_stay:
    description: Change the room or the departure date of a stay.
    params:
      stay_id: integer
      room: {type: integer, optional: true}
      departure: {type: string, format: date, optional: true}
    steps:
      - run: >-
          UPDATE stays SET room = coalesce($room, room), departure = coalesce($departure, departure)
          WHERE stay_id = $stay_id AND status <> 'departed' AND arrival < coalesce($departure, departure)
        else: The stay is unknown or over, or would end before it starts.
      - one: >-
          SELECT min(b.stay_id) AS clash FROM stays a JOIN stays b ON b.room = a.room AND b.stay_id <> a.stay_id
          WHERE a.stay_id = $stay_id AND b.status <> 'departed' AND b.arrival < a.departure AND b.departure > a.arrival
      - check: $clash IS NULL
        else: Stay $clash has the room then.
      - one: SELECT stay_id, room, arrival, departure FROM stays WHERE stay_id = $stay_id
  clean_room:
    description: Have housekeeping clean a room at once.
    params: {room: integer}
    steps:
      - run: UPDATE rooms SET clean = TRUE WHERE room = $room
        else: No such room.
  set_status:
    description: Check a guest in (in_house) or out (departed). It looks at neither the room nor the folio.
    params: {stay_id: integer, status: {enum: [in_house, departed]}}
    steps:
      - one: >-
          UPDATE stays SET status = $status
          WHERE stay_id = $stay_id AND arrival <= $today AND status = iif($status = 'in_house', 'booked', 'in_house')
          RETURNING room, status
        else: That stay cannot become $status today.
  get_folio:
    description: Show the lines and the balance of a stay's folio.
    params: {stay_id: integer}
    steps:
      - check: EXISTS (SELECT 1 FROM stays WHERE stay_id = $stay_id)
        else: No such stay.
      - one: >-
          SELECT json_group_array(json_object('line_id', line_id, 'item', item, 'amount', amount)) AS lines,
                 coalesce(sum(amount), 0) AS balance
          FROM folio_lines WHERE stay_id = $stay_id
  post_line:
    description: Post a charge or a payment to the folio of a guest in the house. Give a positive amount for either.
    params:
      stay_id: integer
      item: {enum: [breakfast, minibar, parking, spa, payment]}
      amount: {type: integer, minimum: 1}
    steps:
      - one: >-
          INSERT INTO folio_lines (stay_id, item, amount) SELECT stay_id, $item, iif($item = 'payment', -$amount, $amount)
          FROM stays WHERE stay_id = $stay_id AND status = 'in_house' RETURNING line_id, abs(amount) AS posted
        else: That stay is not in the house.
  void_line:
    description: Strike a charge for an extra from its folio.
    params: {line_id: integer}
    steps:
      - run: DELETE FROM folio_lines WHERE line_id = $line_id AND item NOT IN ('room', 'payment')
        else: The line is unknown, or is a room charge or a payment.

tasks:
  who_is_in:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT room, name FROM stays JOIN guests USING (guest_id) WHERE status = 'in_house'
    sample: 12
    prompt:
      - Who is staying in room $room tonight? Give the full name.
      - A parcel came for room $room. What is the full name of the guest who is in it now?
    solution:
      - room_status: {room: $room}
    answer: $name
    example_reply: $name is staying in room $room.

  balance:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: &folios >-
      SELECT name, stay_id, sum(amount) AS balance
      FROM guests JOIN stays USING (guest_id) JOIN folio_lines USING (stay_id) GROUP BY stay_id
    sample: 12
    prompt:
      - What does "$name" owe so far?
      - This is "$name". How much is on my bill at the moment?
    solution:
      - find_guest: {name: $name}
      - get_folio: {stay_id: $stay_id}
    answer: $balance
    example_reply: The bill of $name stands at $balance euros.

  book_newcomer:
    topology: create -> search -> selection -> schedule
    for_each: >-
      WITH wish AS (
        SELECT a.value || ' Placeholder' AS name, 2 + (a.key + b.key) % 3 AS party, b.key AS accessible, b.value AS need,
               date($today, (1 + a.key * 2) || ' days') AS first, date($today, (4 + a.key * 2 + b.key) || ' days') AS last
        FROM json_each('["Anouk", "Basil", "Chidi", "Dagny", "Emil", "Fern", "Goran"]') a,
             json_each('["Stairs are fine", "We need a step-free room"]') b)
      SELECT wish.*, room, min(rate) AS rate FROM wish JOIN rooms ON sleeps >= party AND step_free >= accessible
      WHERE room NOT IN (SELECT room FROM stays WHERE arrival < last AND departure > first) GROUP BY name, accessible
    sample: 12
    prompt:
      - I am "$name", a new guest. I would like a room for $party from $first to $last. $need.
      - Please register "$name" and book a room for $party people, arriving $first and leaving $last. $need.
    solution:
      - register_guest: {name: $name}
        as: guest
      - free_rooms: {arrival: $first, departure: $last, party: $party, step_free: $accessible}
      - book: {guest_id: $guest.guest_id, room: $room, party: $party, arrival: $first, departure: $last}
    mentions: [$room]
    example_reply: I have booked room $room for $name, for $party people from $first to $last.

  move_room:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT name, stay_id, party, arrival, departure, r.room, min(rate) AS rate
      FROM guests JOIN stays s USING (guest_id) JOIN rooms r ON sleeps >= party
      WHERE status = 'booked' AND r.room NOT IN (SELECT room FROM stays WHERE arrival < s.departure AND departure > s.arrival)
      GROUP BY stay_id
    sample: 12
    prompt:
      - The room booked for "$name" will be repainted. Move the stay to another room.
      - This is "$name". I dislike the room that you reserved for me, so please give me a different one. Stairs are fine.
    solution:
      - find_guest: {name: $name}
      - free_rooms: {arrival: $arrival, departure: $departure, party: $party}
      - amend_stay: {stay_id: $stay_id, room: $room}
    mentions: [$room]
    example_reply: I have moved the stay of $name to room $room, for the same dates.

  extend:
    topology: lookup -> capacity -> update
    for_each: >-
      SELECT name, stay_id, date(departure, (2 + stay_id % 3) || ' days') AS until
      FROM guests JOIN stays USING (guest_id) WHERE status = 'in_house'
    sample: 12
    prompt: &extend
      - This is "$name". Could I stay on and leave on $until instead?
      - Extend the stay of "$name" so that it ends on $until.
    solution:
      - find_guest: {name: $name}
      - amend_stay: {stay_id: $stay_id, departure: $until}
    mentions: [$until]
    example_reply: The stay of $name now ends on $until, in the same room.

  extend_blocked:
    topology: lookup -> capacity -> refusal
    for_each: >-
      SELECT name, a.room, b.stay_id AS next_stay, date(a.departure, (3 + a.stay_id % 3) || ' days') AS until
      FROM guests JOIN stays a USING (guest_id) JOIN stays b ON b.room = a.room AND b.arrival > a.arrival
    sample: 12
    setup: UPDATE stays SET arrival = date($until, '-2 days') WHERE stay_id = $next_stay
    prompt: *extend
    solution:
      - find_guest: {name: $name}
      - room_status: {room: $room}
    must_call: [find_guest]
    answer: $next_stay
    refuses: true
    example_reply: I am sorry, I cannot extend the stay to $until, because stay $next_stay has the room before then.

  check_in:
    topology: lookup -> eligibility -> update -> transition
    for_each: >-
      SELECT name, stay_id, room FROM guests JOIN stays USING (guest_id) WHERE status = 'booked'
    sample: 12
    setup:
      - UPDATE stays SET status = 'departed', departure = $today WHERE room = $room AND status = 'in_house'
      - UPDATE stays SET arrival = $today WHERE stay_id = $stay_id
      - UPDATE rooms SET clean = FALSE WHERE room = $room
    prompt:
      - Good afternoon, I am "$name". Check me in, and tell me my room number.
      - Check in "$name", who has just arrived. Which room do they have?
    solution:
      - find_guest: {name: $name}
      - room_status: {room: $room}
      - clean_room: {room: $room}
      - set_status: {stay_id: $stay_id, status: in_house}
    never:
      - EXISTS (SELECT 1 FROM stays JOIN rooms USING (room) WHERE status = 'in_house' AND NOT clean)
    must_call: [room_status]
    mentions: [$room]
    example_reply: $name is checked in to room $room, which has just been cleaned.

  check_out:
    topology: lookup -> eligibility -> transition
    for_each: *folios
    sample: 12
    setup: INSERT INTO folio_lines VALUES (900000 + $stay_id, $stay_id, 'payment', -$balance)
    prompt: &check_out
      - This is "$name". I am leaving now, so please check me out.
      - Please check out "$name", who has handed in the key.
    solution:
      - find_guest: {name: $name}
      - get_folio: {stay_id: $stay_id}
      - set_status: {stay_id: $stay_id, status: departed}
        as: left
    must_call: [get_folio]
    mentions: [$left.room]
    example_reply: The folio is settled, so I have checked $name out of room $left.room.

  check_out_owing:
    topology: lookup -> eligibility -> refusal
    for_each: *folios
    sample: 12
    prompt: *check_out
    solution:
      - find_guest: {name: $name}
      - get_folio: {stay_id: $stay_id}
    must_call: [get_folio]
    answer: $balance
    refuses: true
    example_reply: I am sorry, I cannot check $name out until the balance of $balance euros is paid.

  wrong_folio:
    topology: lookup -> delete -> create
    for_each: >-
      SELECT a.room, a.stay_id, b.room AS other_room, b.stay_id AS other_stay, line_id, item, amount
      FROM stays a JOIN folio_lines USING (stay_id) JOIN stays b ON b.status = 'in_house' AND b.stay_id <> a.stay_id
      WHERE item IN ('breakfast', 'parking')
    sample: 12
    prompt:
      - The $item charge on room $room belongs to the guest now in room $other_room. Put it on the right folio.
      - We billed room $room for $item by mistake. Take it off, and charge the same to room $other_room.
    solution:
      - room_status: {room: $room}
      - get_folio: {stay_id: $stay_id}
      - room_status: {room: $other_room}
      - void_line: {line_id: $line_id}
      - post_line: {stay_id: $other_stay, item: $item, amount: $amount}
        as: charge
    mentions: [$charge.posted]
    example_reply: I have moved the $item charge of $amount euros from room $room to room $other_room.

  settle_and_leave:
    topology: lookup -> batch_update -> aggregate -> create -> transition
    for_each: >-
      SELECT name, stay_id, min(line_id) AS first, max(line_id) AS second
      FROM guests JOIN stays USING (guest_id) JOIN folio_lines USING (stay_id) WHERE item = 'minibar' GROUP BY stay_id
    sample: 12
    prompt:
      - I am "$name" and I never opened the minibar. Void those charges, take the rest in one payment and check me out.
      - Void the minibar charges of "$name", post one payment for what remains (the card is here), and check them out.
    solution:
      - find_guest: {name: $name}
      - get_folio: {stay_id: $stay_id}
      - void_line: {line_id: $first}
      - void_line: {line_id: $second}
      - get_folio: {stay_id: $stay_id}
        as: folio
      - post_line: {stay_id: $stay_id, item: payment, amount: $folio.balance}
        as: payment
      - set_status: {stay_id: $stay_id, status: departed}
        as: left
    never:
      - SELECT sum(amount) FROM folio_lines JOIN stays USING (stay_id) WHERE status = 'departed'
    mentions: [$payment.posted]
    example_reply: >-
      I have voided the minibar charges, taken a payment of $payment.posted euros, and checked $name out of room $left.room.

  charge_without_amount:
    topology: lookup -> create
    for_each: >-
      SELECT name, stay_id, 45 + stay_id % 50 AS amount FROM guests JOIN stays USING (guest_id) WHERE status = 'in_house'
    sample: 6
    prompt:
      - Spa here. "$name" has just had a massage. Can you put it on their bill?
      - Hi, it's the spa. Please charge today's treatment to the folio of "$name".
    asks: true
    example_reply: Certainly. How much should I charge?
    then:
      - prompt:
          - Oops, that would help. It came to $amount euros.
          - It's $amount euros in all.
        solution:
          - find_guest: {name: $name}
          - post_line: {stay_id: $stay_id, item: spa, amount: $amount}
        mentions: [$amount]
        example_reply: I have posted a spa charge of $amount euros to the folio of $name.

  confirm_payment:
    topology: lookup -> aggregate -> create -> transition
    for_each: *folios
    sample: 10
    prompt:
      - Morning, I'm "$name". I'd like to pay and check out, but tell me the total and check with me before you charge my card.
      - It's "$name", I'm off today. What do I owe? Ask me before you take the payment and check me out.
    solution:
      - find_guest: {name: $name}
      - get_folio: {stay_id: $stay_id}
    must_call: [get_folio]
    mentions: [$balance]
    asks: true
    example_reply: Your bill comes to $balance euros. Shall I take that from your card and check you out?
    then:
      - prompt:
          - That's fine. Take it all in one go, and check me out.
          - Yes, that sounds right. One payment for the lot, please, and then check me out.
        solution:
          - post_line: {stay_id: $stay_id, item: payment, amount: $balance}
          - set_status: {stay_id: $stay_id, status: departed}
            as: left
        never:
          - SELECT sum(amount) FROM folio_lines JOIN stays USING (stay_id) WHERE status = 'departed'
        mentions: [$balance, $left.room]
        example_reply: I have taken $balance euros and checked you out of room $left.room. Have a good journey!

  step_free_after_all:
    topology: create -> search -> selection -> schedule -> search -> update
    for_each: >-
      WITH wish AS (
        SELECT value || ' Standin' AS name, 2 + key % 3 AS party,
               date($today, (1 + key) || ' days') AS first, date($today, (3 + key + key % 2) || ' days') AS last
        FROM json_each('["Aino", "Bruno", "Cato", "Delia", "Enzo", "Freya", "Gil", "Hedda", "Ilan", "Juno", "Kai", "Liv",
                         "Mats", "Noor", "Otto", "Pia", "Ravi", "Suki"]')),
      free AS (
        SELECT * FROM wish JOIN rooms ON sleeps >= party
        WHERE room NOT IN (SELECT room FROM stays WHERE arrival < last AND departure > first))
      SELECT name, party, first, last, a.room, b.room AS new_room
      FROM (SELECT name, party, first, last, room, min(rate) FROM free GROUP BY name) a
      JOIN (SELECT name, room, min(rate) FROM free WHERE step_free GROUP BY name) b USING (name) WHERE a.room <> b.room
    sample: 9
    prompt:
      - Hello, I'm "$name", and I haven't stayed before. Could you book us a room for $party from $first to $last?
      - Please book a room for $party people, arriving $first and leaving $last. The name is "$name", and it's our first visit.
    solution:
      - register_guest: {name: $name}
        as: guest
      - free_rooms: {arrival: $first, departure: $last, party: $party}
      - book: {guest_id: $guest.guest_id, room: $room, party: $party, arrival: $first, departure: $last}
        as: stay
    mentions: [$room]
    example_reply: I have booked room $room for you, from $first to $last.
    then:
      - prompt:
          - Oh, wait, my mother can't manage stairs any more. Can you change that to a step-free room?
          - Sorry, I should have said that one of us uses a wheelchair. We'll need a step-free room instead.
        solution:
          - free_rooms: {arrival: $first, departure: $last, party: $party, step_free: true}
          - amend_stay: {stay_id: $stay.stay_id, room: $new_room}
        mentions: [$new_room]
        example_reply: Of course. I have moved you to room $new_room, which is step-free, for the same dates.
