name: airline
description: Passenger service of a regional airline, with bookings, seats, bags and rebooking.
instructions: |
  You are a passenger service agent of Paper Plane Air. Passengers identify themselves by booking reference and surname.

  Fares. The fare sets how many kilograms of bags a booking may have, all bags together, so check what is left before you add
  one. A bag that would exceed this is refused: change nothing, and explain how many kilograms are still allowed.
  Seats. Choose from the seat map. A seat in an exit row is never given to a passenger under 16.
  Check-in. The passport must not expire before the day of the flight. If it does, change nothing, and explain with its
  expiry date.
  Changes. A passenger who changes flight stays on the same route, and needs a flight with a seat left.
  Questions. Ask for what you need and cannot look up, and wait for a yes if the passenger wants to be asked first.

  Replies. Answer in a sentence or two. Confirm a bag that you add or remove by its tag, a seat by its number and whether it is
  window or aisle, a special request by name, and a check-in or a change of flight by the flight that is now booked.
  Passengers mix numbers up, so do not quote other bags' tags, other gates, or seats and flights that you passed over.
max_steps: 14

state:
  fares:
    key: fare
    fields: {fare: string, allowance_kg: integer}
    rows: [[light, 32], [classic, 40], [flex, 55]]
  flights:
    key: flight
    fields:
      flight: string
      route: &route {enum: [OSL-EDI, EDI-LIS, LIS-OSL]}
      day: date
      departs: string
      gate: string
      price: integer
      seats_for_sale: integer
      cancelled: {type: boolean, default: false}
    rows:
      # Five flights on each route. The second is sold out, and is often the cheapest.
      query: >-
        SELECT 'PP' || (118 + r.key * 271 + n.key * 46) AS flight, r.value AS route,
               date('2025-07-14', n.key || ' days') AS day,
               printf('%02d:%02d', 6 + (r.key * 5 + n.key * 3) % 14, (r.key + n.key * 5) % 12 * 5) AS departs,
               char(65 + r.key) || (11 + (n.key * 7 + r.key * 3) % 19) AS gate,
               n.value + (n.key * 41 + r.key * 29) % 60 AS price, iif(n.key = 1, 0, 6) AS seats_for_sale
        FROM json_each('["OSL-EDI", "EDI-LIS", "LIS-OSL"]') r, json_each('[140, 60, 110, 110, 110]') n
  cabin:
    key: seat
    fields: {seat: string, position: {enum: [window, aisle]}, exit_row: boolean}
    rows:
      query: >-
        SELECT r.value || c.value AS seat, iif(c.value = 'A', 'window', 'aisle') AS position, r.value = 9 AS exit_row
        FROM json_each('[9, 10, 11, 12]') r, json_each('["A", "C"]') c
  bookings:
    key: reference
    fields:
      reference: string
      surname: string
      age: integer
      passport_expires: date
      flight: {ref: flights}
      fare: {ref: fares}
      seat: {ref: cabin, optional: true}
      requests: {items: &request {enum: [wheelchair, vegan, kosher, pet, oxygen]}, unordered: true, default: []}
      checked_in: {type: boolean, default: false}
    rows:
      # Five passengers are on the first flight of each route.
      query: >-
        SELECT char(66 + key * 7 % 24, 67 + key * 11 % 23) || (1000 + key * 3571 % 9000) AS reference, value AS surname,
               iif(key % 4 = 1, 12 + key % 3, 21 + key * 13 % 50) AS age,
               date('2026-01-09', (key * 83) || ' days') AS passport_expires, 'PP' || (118 + key % 3 * 271) AS flight,
               CASE key / 2 % 3 WHEN 0 THEN 'light' WHEN 1 THEN 'classic' ELSE 'flex' END AS fare,
               CASE key / 3 WHEN 0 THEN '10A' WHEN 1 THEN '11C' END AS seat
        FROM json_each('["Testwood", "Mockler", "Stubbing", "Fakenham", "Dummer", "Sampley", "Proxmire", "Demoss",
                         "Trialson", "Fixter", "Shamley", "Draftwell", "Modelo", "Fillery", "Blankley"]')
  bags:
    key: tag
    fields: {tag: {type: integer, generated: true}, reference: {ref: bookings}, kg: integer}
    rows:
      query: >-
        SELECT 400000 + (substr(reference, 3) * 53 + key * 7877) % 500000 AS tag, reference,
               value + substr(reference, 3) % (5 + key * 2) AS kg
        FROM bookings, json_each('[4, 10]')

tools:
  open_booking:
    description: Show a booking. The surname must match.
    params: {reference: string, surname: string}
    steps:
      - one: >-
          SELECT flight, day, route, fare, seat, age, passport_expires, requests, iif(checked_in, 'done', 'open') AS check_in
          FROM bookings JOIN flights USING (flight) WHERE reference = upper($reference) AND lower(surname) = lower($surname)
        else: No booking has that reference and surname.
  flight_info:
    description: Show a flight and the references of its bookings.
    params: {flight: string}
    steps:
      - one: >-
          SELECT route, day, departs, gate, iif(cancelled, 'cancelled', 'scheduled') AS status,
                 (SELECT json_group_array(reference) FROM bookings WHERE flight = $flight) AS bookings
          FROM flights WHERE flight = $flight
        else: No such flight.
  timetable:
    description: List the flights that operate on a route.
    params: {route: *route}
    steps:
      - all: SELECT flight, day, price, seats_for_sale FROM flights WHERE route = $route AND NOT cancelled ORDER BY day
  change_flight:
    description: Move a booking to another flight. Its seat is given up.
    params: {reference: string, flight: string}
    steps:
      - one: SELECT flight AS old FROM bookings WHERE reference = $reference AND flight <> $flight
        else: The booking is unknown, or is on that flight already.
      - run: UPDATE flights SET seats_for_sale = seats_for_sale - 1 WHERE flight = $flight AND seats_for_sale > 0 AND NOT cancelled
        else: That flight is unknown, cancelled or sold out.
      - run: UPDATE flights SET seats_for_sale = seats_for_sale + 1 WHERE flight = $old
      - one: UPDATE bookings SET flight = $flight, seat = NULL WHERE reference = $reference RETURNING flight
  seat_map:
    description: List the unassigned seats of a flight.
    params: {flight: string}
    steps:
      - all: >-
          SELECT cabin.* FROM cabin, flights f
          WHERE f.flight = $flight AND NOT EXISTS (SELECT 1 FROM bookings b WHERE b.flight = f.flight AND b.seat = cabin.seat)
        else: The flight is unknown, or every seat is assigned.
  assign_seat:
    description: Give a booking a seat, in place of any that it has. Leave the seat out to release it.
    params: {reference: string, seat: {type: string, optional: true}}
    steps:
      - one: SELECT flight FROM bookings WHERE reference = $reference
        else: No such booking.
      - check: NOT EXISTS (SELECT 1 FROM bookings WHERE flight = $flight AND seat = $seat)
        else: Seat $seat is taken.
      - one: UPDATE bookings SET seat = $seat WHERE reference = $reference RETURNING seat
  list_bags:
    description: Show a booking's bags, their total weight and what the fare still allows.
    params: {reference: string}
    steps:
      - one: >-
          SELECT json_group_array(json_object('tag', tag, 'kg', kg)) FILTER (WHERE tag IS NOT NULL) AS bags,
                 coalesce(sum(kg), 0) AS total_kg, allowance_kg, allowance_kg - coalesce(sum(kg), 0) AS kg_left
          FROM bookings JOIN fares USING (fare) LEFT JOIN bags USING (reference) WHERE reference = $reference GROUP BY reference
        else: No such booking.
  add_bag:
    description: Tag a bag for a booking, whatever the allowance.
    params: {reference: string, kg: {type: integer, minimum: 1}}
    steps:
      # The tag depends on the booking, so that it cannot be learnt by heart.
      - one: >-
          INSERT INTO bags (tag, reference, kg)
          SELECT coalesce(max(tag), 400000) + 1 + abs(substr($reference, 3) % 9973), $reference, $kg FROM bags RETURNING tag
  remove_bag:
    description: Take a bag off its booking.
    params: {tag: integer}
    steps:
      - one: DELETE FROM bags WHERE tag = $tag RETURNING tag, kg
        else: No bag has that tag.
  set_requests:
    description: Replace the whole list of a booking's special requests.
    params: {reference: string, requests: {type: array, items: *request, uniqueItems: true}}
    steps:
      - run: UPDATE bookings SET requests = $requests WHERE reference = $reference
        else: No such booking.
  check_in:
    description: Check a passenger in. The passport is yours to check.
    params: {reference: string}
    steps:
      - one: UPDATE bookings SET checked_in = TRUE WHERE reference = $reference RETURNING flight
        else: No such booking.

tasks:
  gate:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: >-
      SELECT reference, surname, f.flight, f.gate FROM bookings b JOIN flights own USING (flight) JOIN flights f USING (route)
      WHERE f.seats_for_sale > 0
    sample: 12
    setup: UPDATE bookings SET flight = $flight WHERE reference = $reference
    prompt:
      - Booking $reference, surname $surname. Which gate do I go to?
      - My name is $surname and my reference is $reference. What is my departure gate?
    solution:
      - open_booking: {reference: $reference, surname: $surname}
      - flight_info: {flight: $flight}
    answer: $gate
    example_reply: Your flight $flight leaves from gate $gate.

  bag_weight:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT reference, surname, sum(kg) AS total FROM bookings JOIN bags USING (reference) GROUP BY reference
    sample: 12
    prompt:
      - This is passenger $surname, booking $reference. How many kilograms do my bags weigh together?
      - What is the total weight of the bags on booking $reference, in the name of $surname?
    solution:
      - list_bags: {reference: $reference}
    answer: $total
    example_reply: The bags on booking $reference weigh $total kg together.

  extra_bag:
    topology: lookup -> capacity -> create
    for_each: >-
      SELECT reference, surname, min(allowance_kg - sum(kg) - age % 3, 23) AS kg
      FROM bookings JOIN fares USING (fare) JOIN bags USING (reference) GROUP BY reference
    sample: 12
    prompt: &extra_bag
      - Booking $reference, surname $surname. I have one more bag, of $kg kg. Please add it.
      - Can you put another $kg kg bag on booking $reference? The name is $surname.
    solution:
      - list_bags: {reference: $reference}
      - add_bag: {reference: $reference, kg: $kg}
        as: bag
    must_call: [list_bags]
    mentions: [$bag.tag]
    example_reply: I have added the $kg kg bag, and its tag is $bag.tag.

  extra_bag_too_heavy:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT reference, surname, allowance_kg - sum(kg) AS kg_left, allowance_kg - sum(kg) + 1 + age % 4 AS kg
      FROM bookings JOIN fares USING (fare) JOIN bags USING (reference) GROUP BY reference ORDER BY kg_left, reference LIMIT 12
    sample: 12
    prompt: *extra_bag
    solution:
      - list_bags: {reference: $reference}
    must_call: [list_bags]
    answer: $kg_left
    refuses: true
    example_reply: I cannot add a bag of $kg kg, because the fare allows only $kg_left kg more on this booking.

  leave_bag_behind:
    topology: lookup -> join -> delete
    for_each: >-
      SELECT reference, surname, a.tag, iif(a.kg > b.kg, 'heavier', 'lighter') AS which
      FROM bookings JOIN bags a USING (reference) JOIN bags b USING (reference) WHERE a.kg <> b.kg
    sample: 12
    prompt:
      - I am passenger $surname, booking $reference. I will leave the $which of my two bags at home, so take it off.
      - Remove the $which bag from booking $reference, surname $surname.
    solution:
      - list_bags: {reference: $reference}
      - remove_bag: {tag: $tag}
    mentions: [$tag]
    example_reply: I have taken the $which bag, with tag $tag, off the booking.

  special_request:
    topology: authorize -> lookup -> update
    for_each: >-
      SELECT reference, surname, a.value AS old, b.value AS new
      FROM bookings, json_each('["wheelchair", "pet", "oxygen"]') a, json_each('["vegan", "kosher"]') b
    sample: 12
    setup: UPDATE bookings SET requests = json_array($old) WHERE reference = $reference
    prompt:
      - Booking $reference, surname $surname. Please add a $new meal to my special requests.
      - The name is $surname, on $reference. On top of anything I have asked for already, I need a $new meal.
    solution:
      - open_booking: {reference: $reference, surname: $surname}
      - set_requests: {reference: $reference, requests: [$old, $new]}
    must_call: [open_booking]
    mentions: [$new]
    example_reply: I have added a $new meal, and kept your $old request.

  choose_seat:
    topology: search -> selection -> relation_update
    for_each: >-
      SELECT reference, surname, flight, position, max(c.seat) AS seat FROM bookings b, cabin c
      WHERE b.seat IS NULL AND NOT exit_row AND c.seat LIKE '12_' GROUP BY reference, position
    sample: 12
    prompt:
      - Booking $reference, surname $surname. Any $position seat, please.
      - Could you give passenger $surname, reference $reference, a seat by the $position? The row does not matter.
    solution:
      - open_booking: {reference: $reference, surname: $surname}
      - seat_map: {flight: $flight}
      - assign_seat: {reference: $reference, seat: $seat}
    expect:
      - SELECT position = $position FROM bookings JOIN cabin USING (seat) WHERE reference = $reference
    never:
      - EXISTS (SELECT 1 FROM bookings JOIN cabin USING (seat) WHERE exit_row AND age < 16)
    must_call: [seat_map]
    # The seat is the agent's choice, so only its position holds for every right outcome.
    mentions: [$position]
    example_reply: I have assigned $position seat $seat to booking $reference.

  check_in:
    topology: lookup -> eligibility -> transition
    for_each: >-
      SELECT reference, surname, date(day, (2 + age * 3) || ' days') AS expires FROM bookings JOIN flights USING (flight)
    sample: 12
    setup: &passport UPDATE bookings SET passport_expires = $expires WHERE reference = $reference
    prompt: &check_in
      - I would like to check in. The name is $surname and the reference is $reference.
      - Please check in passenger $surname on booking $reference.
    solution:
      - open_booking: {reference: $reference, surname: $surname}
      - check_in: {reference: $reference}
        as: done
    must_call: [open_booking]
    mentions: [$done.flight]
    example_reply: Booking $reference is now checked in for flight $done.flight.

  check_in_expired:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT reference, surname, date(day, -(1 + substr(reference, 3) % 97) || ' days') AS expires
      FROM bookings JOIN flights USING (flight)
    sample: 12
    setup: *passport
    prompt: *check_in
    solution:
      - open_booking: {reference: $reference, surname: $surname}
    must_call: [open_booking]
    answer: $expires
    refuses: true
    example_reply: I cannot complete the check-in, because the passport expires on $expires, before the day of the flight.

  fly_later:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT reference, surname, route, f.flight, min(f.price) AS price
      FROM bookings JOIN flights own USING (flight) JOIN flights f USING (route)
      WHERE f.day > own.day AND f.seats_for_sale > 0 GROUP BY reference
    sample: 12
    prompt:
      - Booking $reference, surname $surname. Move me to the cheapest later flight that I can get on.
      - Passenger $surname ($reference) cannot travel on the booked day. Change it to the lowest-priced later flight with room.
    solution:
      - open_booking: {reference: $reference, surname: $surname}
      - timetable: {route: $route}
      - change_flight: {reference: $reference, flight: $flight}
    mentions: [$flight]
    example_reply: I have moved the booking to flight $flight, the cheapest later one with a seat left.

  rebook_everyone:
    topology: lookup -> search -> batch_update
    for_each: >-
      SELECT route, a.flight, a.day, b.flight AS next, min(b.day) AS next_day, value AS cause
      FROM flights a JOIN flights b USING (route), json_each('["fog", "a strike"]')
      WHERE a.seats_for_sale > 0 AND b.seats_for_sale > 0 AND b.day > a.day GROUP BY a.flight, cause
    sample: 12
    setup:
      - UPDATE bookings SET flight = $flight WHERE flight IN (SELECT flight FROM flights WHERE route = $route)
      - UPDATE flights SET cancelled = TRUE WHERE flight = $flight
    prompt:
      - Operations here. Flight $flight is cancelled because of $cause. Rebook everyone on the next later flight with room.
      - We lost $flight to $cause. Move all of its passengers to the first flight after it that has seats for them.
    solution:
      - flight_info: {flight: $flight}
        as: lost
      - timetable: {route: $route}
      - change_flight: {reference: $it, flight: $next}
        each: $lost.bookings
    partial_credit: true
    mentions: [$next]
    example_reply: Everyone from $flight is now booked on flight $next, which leaves on $next_day.

  bag_of_unknown_weight:
    topology: lookup -> capacity -> create
    for_each: >-
      SELECT reference, surname, min(allowance_kg - sum(kg) - age % 2, 14 + age % 9) AS kg
      FROM bookings JOIN fares USING (fare) JOIN bags USING (reference) GROUP BY reference
    sample: 6
    prompt:
      - Hi, it's $surname, booking $reference. I've ended up with a third bag. Can you add it?
      - I need one more bag on booking $reference, please. The name's $surname.
    asks: true
    example_reply: Of course. How many kilograms does the bag weigh?
    then:
      - prompt:
          - Hang on, I'll put it on the scales... $kg kg.
          - It's $kg kilos.
        solution:
          - list_bags: {reference: $reference}
          - add_bag: {reference: $reference, kg: $kg}
            as: bag
        must_call: [list_bags]
        mentions: [$bag.tag]
        example_reply: That is within your allowance, so I have added the bag with tag $bag.tag.

  confirm_bag_removal:
    topology: lookup -> selection -> delete
    for_each: >-
      SELECT reference, surname, a.tag, a.kg, iif(a.kg > b.kg, 'heavier', 'lighter') AS which
      FROM bookings JOIN bags a USING (reference) JOIN bags b USING (reference) WHERE a.kg <> b.kg
    sample: 8
    prompt:
      - This is $surname, booking $reference. I want my $which bag taken off, but read me its tag and check with me first.
      - Booking $reference, name of $surname. Which tag is on the $which bag? I'd like it removed, but ask me before you do it.
    solution:
      - list_bags: {reference: $reference}
    mentions: [$tag]
    asks: true
    example_reply: Your $which bag weighs $kg kg and has tag $tag. Shall I take it off the booking?
    then:
      - prompt:
          - Yes, that's the one. Take it off.
          - That matches my label, so go ahead.
        solution:
          - remove_bag: {tag: $tag}
        mentions: [$tag]
        example_reply: I have taken the bag with tag $tag off your booking.

  same_meal_for_companion:
    topology: authorize -> lookup -> update -> lookup -> update
    for_each: >-
      SELECT a.reference, a.surname, b.reference AS other, b.surname AS companion, value AS meal,
             iif(b.age % 2, 'wheelchair', 'oxygen') AS old
      FROM bookings a JOIN bookings b USING (flight), json_each('["vegan", "kosher"]')
      WHERE a.reference <> b.reference AND a.age > 20
    sample: 11
    setup: UPDATE bookings SET requests = json_array($old) WHERE reference = $other
    prompt:
      - Hello, $surname here, booking $reference. Could you add a $meal meal for me?
      - I forgot to ask for a $meal meal. Can you add one? It's booking $reference, surname $surname.
    solution:
      - open_booking: {reference: $reference, surname: $surname}
      - set_requests: {reference: $reference, requests: [$meal]}
    must_call: [open_booking]
    mentions: [$meal]
    example_reply: I have added a $meal meal to your booking.
    then:
      - prompt:
          - Thanks. Can you add the same for $companion, who's flying with me? That's booking $other.
          - Oh, and the person I'm travelling with wants one too. Surname $companion, reference $other.
        solution:
          - open_booking: {reference: $other, surname: $companion}
          - set_requests: {reference: $other, requests: [$old, $meal]}
        must_call: [open_booking]
        mentions: [$meal]
        example_reply: Passenger $companion now has a $meal meal too, and the $old request stays.
