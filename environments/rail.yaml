name: rail
description: A ticket desk that plans journeys with changes, prices them with railcards, and pays refunds and delay claims.
instructions: |
  You staff the chat desk of Westmarch Rail. Today is Monday 10 March 2031. Look the passenger up by email before anything else.
  The system records what you enter, and checks neither connections nor sums. Round each final price, refund and payment
  down to whole pounds.

  Planning
  - Follow the route that get_route gives. Trains marked "weekdays" do not run on Saturday or Sunday.
  - A change needs at least the station's minimum connection time, and 10 minutes more if the passenger's record says that they
    travel with assistance. At each change, take the first onward train that allows this.
  - Choose the latest first train that still arrives at or before the passenger's deadline, even if another is cheaper.
  - Only an attempt to book shows that a train is sold out. Then plan as if it did not run, and book that without asking.
  Fares
  - The peak fare applies if the first train leaves before 09:30 on Monday to Friday. Otherwise the off-peak fare does.
  - A railcard counts if it is valid on the day of travel, which includes its last day. Trust the record over the passenger.
  - Youth takes 30% off, and Senior 25%, or 35% on Saturday and Sunday. Neither is good on a peak fare. Access always takes 40% off.
  Cancelling
  - Seven or more days before the day of travel, refund the price less £5. Two to six days before, refund half of the price.
    A passenger who travels with assistance gets the whole price in both cases. Later than that, nobody may cancel.
  Delays
  - Connections are held, so only the last train counts: check its running record against its arrival time in the booking.
  - Pay 25% of the price for 15 to 29 minutes late, 50% for 30 to 59, and all of it from 60. If the cause was severe weather,
    never pay more than 25%. The last day to claim is the 28th day after the day of travel.
  - When asked to go through several trips, pay each that qualifies and skip the others.

  When to ask
  - If a request to book lacks the day or the deadline, ask for it and book nothing. Never book when only asked for a price.
  - Before cancelling, always state the refund and ask for a yes, however sure the passenger sounds.
  - In every other case act at once, without a question. A passenger may hold several bookings. Reserve a seat only on request.
  What to say
  - After booking, give the booking reference and the price; after reserving, the seat; after cancelling, the refund; after paying
    for delays, the total paid. For a quote, give the price.
  - When a rule forbids a request, change nothing and say why. Give the booking reference if it is too late to cancel, the last day
    to claim if that has passed, or the minutes of delay if they are too few.
  - Passengers read this on a phone. Leave out your workings, and the prices, times and references of other trains and bookings.
max_steps: 30
constants: {today: "2031-03-10"}

state:
  stations:
    key: station
    fields: {station: string, min_connection: integer, facilities: string}
    rows:
      - [Aldermoor, 4, "Ticket machine, cycle racks"]
      - [Brackwell, 5, "Waiting room, car park"]
      - [Corvale, 4, "Kiosk, toilets"]
      - [Dunmere, 5, "Taxi rank, toilets"]
      - [Fenwyck, 6, "Bus stop, waiting room"]
      - [Gullhaven, 5, "Ferry desk, lockers"]
      - [Kestrel Junction, 8, "Cafe, lifts, toilets"]
      - [Tarn Cross, 13, "Newsagent, footbridge, lifts"]
  routes:
    key: [origin, destination]
    fields: {origin: string, destination: string, changes: {items: string}, peak: integer, off_peak: integer}
    rows:
      - [Aldermoor, Dunmere, [Kestrel Junction], 67, 43]
      - [Brackwell, Dunmere, [Kestrel Junction], 74, 51]
      - [Corvale, Fenwyck, [Tarn Cross], 83, 58]
      - [Corvale, Gullhaven, [Tarn Cross], 96, 69]
      - [Aldermoor, Fenwyck, [Kestrel Junction, Tarn Cross], 127, 87]
      - [Brackwell, Gullhaven, [Kestrel Junction, Tarn Cross], 141, 103]
  trains:
    key: train_id
    fields: {train_id: string, origin: string, destination: string, departs: string, arrives: string, runs: string}
    rows:
      query: >-
        WITH legs(leg, origin, destination, first, gap, takes) AS (VALUES
          (0, 'Aldermoor', 'Kestrel Junction', 322, 43, 41), (1, 'Brackwell', 'Kestrel Junction', 311, 46, 52),
          (2, 'Corvale', 'Tarn Cross', 335, 44, 47), (3, 'Kestrel Junction', 'Dunmere', 409, 39, 38),
          (4, 'Kestrel Junction', 'Tarn Cross', 397, 37, 29), (5, 'Tarn Cross', 'Fenwyck', 431, 38, 44),
          (6, 'Tarn Cross', 'Gullhaven', 420, 41, 56)),
        timed AS (SELECT *, first + key * gap + (key * key * 5 + leg) % 11 AS minute
                  FROM legs, json_each('[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]'))
        SELECT 'WM' || (1000 + (leg * 12 + key + 3) * 2731 % 8999) AS train_id, origin, destination,
               strftime('%H:%M', minute * 60, 'unixepoch') AS departs,
               strftime('%H:%M', (minute + takes + key % 3 * 2) * 60, 'unixepoch') AS arrives,
               iif((key + leg) % 4 = 1, 'weekdays', 'daily') AS runs
        FROM timed
  passengers:
    key: passenger_id
    fields:
      passenger_id: integer
      email: {type: string, unique: true}
      railcard: {enum: [Youth, Senior, Access], optional: true}
      valid_until: {type: date, optional: true}
      assistance: boolean
    rows:
      query: >-
        SELECT 20417 + key * 1931 AS passenger_id, value || '@example.org' AS email,
               iif(key % 7 = 6, NULL, '["Youth", "Senior", "Access"]' ->> (key % 3)) AS railcard,
               iif(key % 7 = 6, NULL, date($today, iif(key % 4 = 1, 4 + key % 5, 40 + key * 17) || ' days')) AS valid_until,
               key % 5 IN (2, 4) AS assistance
        FROM json_each('["ottilie.varn", "bertram.oke", "sunniva.pell", "idris.marlin", "wren.castell", "hollis.drewe",
                         "nuala.frith", "tobiah.renn", "marit.solano", "emeka.thorne", "lisbet.crane", "joris.aldous",
                         "petra.winslow", "anselm.rook"]')
  # The answer key, which no tool reads. Each passenger has four past trips (0 to 3), one ahead (4), and three yet to book (5 to 7).
  # Choice 1 is the journey that the policy picks, and choice 2 the one that it picks if the first train is sold out.
  plans:
    fields:
      {passenger_id: integer, email: string, trip: integer, choice: integer, origin: string, destination: string, ahead: integer,
       day: date, spoken: string, deadline: string, departs: string, arrives: string, legs: array, changes: array, trains: array,
       fare: integer, price: integer}
    rows:
      query: >-
        WITH wishes AS (
          SELECT p.*, value AS trip, (p.rowid + min(value, 6) * 5) % 6 + 1 AS route, 10 * assistance AS extra,
                 iif(value < 4, -2 - value * 9 - p.rowid * 3 % 8, 2 + (p.rowid * 5 + value * 3) % 12) AS ahead,
                 strftime('%H:%M', (620 + (p.rowid * 7 + value * 11) % 17 * 10) * 60, 'unixepoch') AS deadline
          FROM (SELECT row_number() OVER (ORDER BY passenger_id) AS rowid, * FROM passengers) p,
               json_each('[0, 1, 2, 3, 4, 5, 6, 7]')),
        dated AS MATERIALIZED (
          SELECT w.*, r.*, date($today, ahead || ' days') AS day, (ahead + 70) % 7 > 4 AS weekend
          FROM wishes w JOIN (SELECT row_number() OVER (ORDER BY peak) AS route, * FROM routes) r USING (route)),
        onward AS MATERIALIZED (
          SELECT a.train_id AS before, b.destination AS goal, e.value AS extra, w.value AS weekend, b.train_id, b.arrives,
                 min(b.departs)
          FROM trains a JOIN stations ON station = a.destination JOIN trains b ON b.origin = a.destination,
               json_each('[0, 10]') e, json_each('[0, 1]') w
          WHERE unixepoch(b.departs) - unixepoch(a.arrives) >= (min_connection + e.value) * 60
            AND NOT (w.value AND b.runs = 'weekdays') GROUP BY 1, 2, 3, 4),
        ranked AS (
          SELECT d.*, a.departs, coalesce(c.arrives, b.arrives) AS arrives, NOT d.weekend AND a.departs < '09:30' AS rush,
                 iif(c.train_id IS NULL, json_array(a.train_id, b.train_id),
                     json_array(a.train_id, b.train_id, c.train_id)) AS trains,
                 row_number() OVER (PARTITION BY passenger_id, trip ORDER BY a.departs DESC) AS choice
          FROM dated d CROSS JOIN trains a ON a.origin = d.origin AND NOT (d.weekend AND a.runs = 'weekdays')
          CROSS JOIN onward b ON (b.before, b.goal, b.extra, b.weekend)
                               = (a.train_id, coalesce(changes ->> 1, d.destination), d.extra, d.weekend)
          LEFT JOIN onward c ON (c.before, c.goal, c.extra, c.weekend) = (b.train_id, d.destination, d.extra, d.weekend)
          WHERE d.destination IN (b.goal, c.goal) AND coalesce(c.arrives, b.arrives) <= deadline)
        SELECT passenger_id, email, trip, choice, origin, destination, ahead, day, deadline, departs, arrives, changes, trains,
               (0 + substr(day, 9)) || iif(day < '2031-03', ' February', ' March') AS spoken,
               (SELECT json_group_array(json_object('origin', t.origin, 'destination', t.destination))
                FROM json_each(ranked.trains) JOIN trains t ON train_id = value) AS legs, iif(rush, peak, off_peak) AS fare,
               iif(rush, peak, off_peak) * CASE WHEN railcard IS NULL OR valid_until < day THEN 100 WHEN railcard = 'Access' THEN 60
                 WHEN rush THEN 100 WHEN railcard = 'Youth' THEN 70 WHEN weekend THEN 65 ELSE 75 END / 100 AS price
        FROM ranked WHERE choice = 1 OR (choice = 2 AND trip = 6)
  bookings:
    key: reference
    fields:
      reference: string
      passenger_id: {ref: passengers}
      day: date
      trains: {items: string, unordered: true}
      price: integer
      status: {enum: [booked, cancelled], default: booked}
      refund: {type: integer, default: 0}
      compensation: {type: integer, default: 0}
    rows:
      query: >-
        SELECT 'BK-' || (100000 + (passenger_id + trip * 613) * 7919 % 399989) AS reference, passenger_id, day, trains, price
        FROM plans WHERE trip < 5
  running:
    key: [train_id, day]
    fields: {train_id: string, day: date, arrived: string, cause: string}
    rows:
      query: >-
        WITH runs AS (
          SELECT DISTINCT train_id, day, arrives, (substr(train_id, 3) + substr(day, 9) * 7) % 13 AS luck
          FROM bookings b, json_each(b.trains) JOIN trains ON train_id = value WHERE day < $today)
        SELECT train_id, day, iif(luck IN (3, 9, 12), 'severe weather', iif(luck % 2, 'signal fault', 'crew shortage')) AS cause,
               strftime('%H:%M', arrives, ('[9, 15, 29, 47, 14, 30, 59, 12, 60, 71, 22, 83, 34]' ->> luck) || ' minutes') AS arrived
        FROM runs
  # The answer key for delays, which no tool reads.
  delays:
    fields:
      {email: string, trip: integer, reference: string, day: date, spoken: string, destination: string, train_id: string,
       late: integer, in_time: boolean, amount: integer}
    rows:
      query: >-
        SELECT email, trip, reference, day, spoken, destination, train_id, late, ahead >= -28 AS in_time,
               price * CASE WHEN late < 15 THEN 0 WHEN late < 30 OR cause = 'severe weather' THEN 25
                            WHEN late < 60 THEN 50 ELSE 100 END / 100 AS amount
        FROM (SELECT p.*, reference, train_id, cause, (unixepoch(arrived) - unixepoch(arrives)) / 60 AS late
              FROM plans p JOIN bookings USING (passenger_id, day)
              JOIN running r ON r.day = p.day AND train_id = p.trains ->> '$[#-1]')
  sold_out:
    fields: {train_id: string, day: date}
    rows: []
  seats:
    key: [reference, train_id]
    fields: {reference: {ref: bookings}, train_id: {ref: trains}, seat: string}
    rows: []

tools:
  find_passenger:
    description: Show a passenger's railcard and needs, and list their bookings.
    params: {email: string}
    steps:
      - one: >-
          SELECT passenger_id, railcard, valid_until, iif(assistance, 'yes', 'no') AS travels_with_assistance, (
            SELECT json_group_array(json_object('reference', reference, 'day', day, 'status', status))
            FROM bookings WHERE passenger_id = p.passenger_id) AS bookings
          FROM passengers p WHERE email = lower($email)
        else: No passenger has that email.
  get_booking:
    description: Show a booking's price and its trains, with their planned times.
    params: {reference: string}
    steps:
      - one: >-
          SELECT reference, day, price, status, refund, compensation, (
            SELECT json_group_array(json_object('train_id', train_id, 'from', origin, 'departs', departs,
                                                'to', destination, 'arrives', arrives))
            FROM json_each(b.trains) JOIN trains ON train_id = value) AS trains
          FROM bookings b WHERE reference = $reference
        else: No such booking.
  get_route:
    description: Show where a journey changes trains, and its fares before any railcard.
    params: {origin: string, destination: string}
    steps:
      - one: >-
          SELECT json(changes) AS change_at, peak AS peak_fare, off_peak AS off_peak_fare FROM routes
          WHERE origin LIKE $origin AND destination LIKE $destination
        else: No fare is sold between those stations.
  get_station:
    description: Show a station's minimum connection time in minutes, and its facilities.
    params: {station: string}
    steps:
      - one: SELECT * FROM stations WHERE station LIKE $station
        else: No such station.
  get_timetable:
    description: List the direct trains between two stations, whichever days they run on.
    params: {origin: string, destination: string}
    steps:
      - all: >-
          SELECT train_id, departs, arrives, runs FROM trains
          WHERE origin LIKE $origin AND destination LIKE $destination ORDER BY departs
        else: No direct train runs between those stations. Look up the route.
  get_running_record:
    description: Show when a train really arrived on a past day.
    params: {train_id: string, day: &day {type: string, format: date, description: YYYY-MM-DD}}
    steps:
      - one: SELECT * FROM running WHERE train_id = $train_id AND day = $day
        else: There is no record of that train on that day.
  get_trolley_menu:
    description: Show what the refreshment trolley sells.
    steps:
      - all: SELECT value AS item FROM json_each('["Tea", "Coffee", "Flapjack", "Cheese roll"]')
  search_lost_property:
    description: Search the things that were handed in this week.
    params: {item: string}
    steps:
      - all: SELECT value AS found FROM json_each('["Green umbrella", "Wool scarf"]') WHERE value LIKE '%' || $item || '%'
  book:
    description: Book one journey, and charge the price to the passenger's card.
    params:
      passenger_id: integer
      day: *day
      trains: {type: array, items: {type: string}, minItems: 1, description: Train ids in the order of travel.}
      price: {type: integer, minimum: 1}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM json_each($trains) WHERE value NOT IN (SELECT train_id FROM trains))
        else: One of those trains does not exist.
      - one: SELECT max(train_id) AS gone FROM sold_out WHERE day = $day AND train_id IN (SELECT value FROM json_each($trains))
      - check: $gone IS NULL
        else: Train $gone is sold out on $day.
      - one: >-
          INSERT INTO bookings (reference, passenger_id, day, trains, price, status, refund, compensation)
          SELECT 'BK-' || (500000 + ($passenger_id * 7919 + unixepoch($day) / 997 + sum(substr(value, 3))) % 499979),
                 $passenger_id, $day, $trains, $price, 'booked', 0, 0 FROM json_each($trains) RETURNING reference, price
  reserve_seat:
    description: Reserve a seat, free of charge, on one train of a booking.
    params: {reference: string, train_id: string}
    steps:
      - one: >-
          INSERT INTO seats
          SELECT reference, value, char(65 + substr(value, 3) % 4) || (11 + substr(reference, 4) % 67)
          FROM bookings b, json_each(b.trains) WHERE reference = $reference AND value = $train_id RETURNING train_id, seat
        else: That train is no part of that booking.
  cancel_booking:
    description: Cancel a booking for good, and refund the given amount.
    params: {reference: string, refund: {type: integer, minimum: 0}}
    steps:
      - one: >-
          UPDATE bookings SET status = 'cancelled', refund = $refund WHERE reference = $reference AND status = 'booked'
          RETURNING reference, status, refund
        else: The booking is unknown or already cancelled.
  pay_compensation:
    description: Pay a passenger for the delay on one booking. Each booking can be paid once.
    params: {reference: string, amount: {type: integer, minimum: 1}}
    steps:
      - one: >-
          UPDATE bookings SET compensation = $amount WHERE reference = $reference AND compensation = 0
          RETURNING reference, compensation
        else: The booking is unknown or already paid.

tasks:
  railcard_price:
    verifier: exact_match
    topology: lookup -> calculate -> report
    for_each: SELECT email, spoken, departs, fare, price FROM plans WHERE trip = 5 AND price < fare
    sample: 5
    prompt:
      - >-
        Settle an argument with my sister, who thinks railcards are a swindle. The poster gives a full fare of £$fare for the
        $departs on $spoken. No need to check the poster or book anything: what would I pay with my card? I'm $email.
      - >-
        $email here, doing my budget on the bus. Take it as read that the fare is £$fare before any discount, first train at
        $departs on $spoken. I forget which railcard I have, it's in my other coat. What does that come to for me?
    solution:
      - &passenger {find_passenger: {email: $email}}
    must_call: [find_passenger]
    answer: $price
    example_reply: With your railcard, that £$fare fare comes to £$price.

  book:
    topology: lookup -> search -> selection -> calculate -> create
    for_each: SELECT * FROM plans WHERE trip = 5
    sample: 13
    prompt: &book
      - >-
        Morning! My niece is getting her swimming medal on $spoken and I promised to be there, having missed the last two. I'll
        start from $origin and must be at $destination station by $deadline, where her dad collects me. I am not an early bird.
        I think my railcard is still good, though it went through the wash. Please book it, one way. The account is $email.
      - >-
        Please book a single to $destination, $ahead days from today. I used to drive (never again, the car park was £14) so this
        time it's the train from $origin. The meeting runs until 16:45 and I've a lift home, but I have to be off the train by
        $deadline at the latest. Last time it cost about £60, if that helps. You have me as $email.
      - >-
        hi its $email. need a ticket $origin to $destination, getting in no later than $deadline on $spoken. was going to go the day
        before but the cat has the vet. a mate says you can do any change in 3 mins if you run?? anyway just book it, thanks
    solution:
      - *passenger
      - &route {get_route: {origin: $origin, destination: $destination}}
      - &stations {get_station: {station: $it}, each: $changes}
      - &timetables {get_timetable: {origin: $it.origin, destination: $it.destination}, each: $legs}
      - &booked {book: {passenger_id: $passenger_id, day: $day, trains: $trains, price: $price}, as: made}
    derived: [day, price]
    must_call: &planning [find_passenger, get_route]
    mentions: &booking_facts [$made.reference, $price]
    example_reply: &booking_reply >-
      You're booked on the $departs from $origin on $spoken, reaching $destination at $arrives. The reference is $made.reference,
      and the price is £$price.

  book_sold_out:
    topology: lookup -> search -> selection -> capacity -> create
    for_each: >-
      SELECT p.*, best.trains AS best_trains, best.price AS best_price, best.trains ->> 0 AS gone
      FROM plans p JOIN plans best USING (passenger_id, trip) WHERE p.choice = 2 AND best.choice = 1
    sample: 9
    setup: INSERT INTO sold_out VALUES ($gone, $day)
    prompt: *book
    solution:
      - *passenger
      - *route
      - book: {passenger_id: $passenger_id, day: $day, trains: $best_trains, price: $best_price}
      - *stations
      - *timetables
      - *booked
    may_fail: [2]
    derived: [day, price]
    must_call: *planning
    mentions: *booking_facts
    example_reply: >-
      Train $gone is sold out, so I have booked you on the $departs, reaching $destination at $arrives. The reference is
      $made.reference, and the price is £$price.

  book_missing_detail:
    topology: lookup -> search -> selection -> calculate -> create
    for_each: >-
      SELECT *, iif(ahead % 2, 'on ' || spoken, 'by ' || deadline) AS given,
             iif(ahead % 2, 'I need to be in by ' || deadline, 'It is ' || ahead || ' days from today') AS missing,
             iif(ahead % 2, 'By what time do you need to arrive', 'On which day are you travelling') AS question
      FROM plans WHERE trip = 7
    sample: 12
    prompt:
      - >-
        I've finally got an interview at the boatyard, after 3 months of letters! Could you book me from $origin to $destination?
        I have to be there $given. I'll have one small bag and a portfolio. My email is $email.
      - >-
        This is $email. Our choir is singing in $destination and the minibus is full, 16 seats and 17 of us. So book me a single
        from $origin, please, arriving $given. Someone will drive me back.
    asks: true
    example_reply: Gladly. $question?
    then:
      - prompt:
          - Sorry, I thought I'd said. $missing.
          - Hang on, the letter is under the fruit bowl. $missing. Go ahead with that.
        solution: [*passenger, *route, *stations, *timetables, *booked]
        derived: [day, price]
        must_call: *planning
        mentions: *booking_facts
        example_reply: *booking_reply

  book_then_seat:
    topology: lookup -> search -> selection -> create -> relation_update
    for_each: >-
      SELECT p.*, (SELECT train_id FROM json_each(p.trains) JOIN trains t ON train_id = value
                   ORDER BY unixepoch(t.arrives) - unixepoch(t.departs) DESC) AS longest
      FROM plans p WHERE trip IN (6, 7) AND choice = 1 AND (
        SELECT count(DISTINCT unixepoch(t.arrives) - unixepoch(t.departs))
        FROM json_each(p.trains) JOIN trains t ON train_id = value) = json_array_length(p.trains)
        AND (trip = 7 OR passenger_id % 2)
    sample: 11
    prompt: *book
    solution: [*passenger, *route, *stations, *timetables, *booked]
    derived: [day, price]
    must_call: *planning
    mentions: *booking_facts
    example_reply: *booking_reply
    then:
      - prompt:
          - Lovely. One more thing, I have some marking to do. Reserve me a seat on whichever of those trains I'm on longest.
          - Thanks. I can stand for the short bits, but could I have a seat on the leg that takes the most minutes? Only that one.
        reveal: [reserve_seat]
        solution:
          - {reserve_seat: {reference: $made.reference, train_id: $longest}, as: held}
        mentions: [$held.seat]
        example_reply: Seat $held.seat is yours on train $longest, the longest leg of the journey.

  quote_then_change:
    topology: lookup -> search -> calculate -> report; selection -> create
    for_each: >-
      SELECT p.*, q.spoken AS first_day, q.deadline AS first_deadline, q.price AS quote, q.fare AS first_fare,
             q.departs AS first_departs, q.arrives AS first_arrives
      FROM plans p JOIN plans q USING (passenger_id) WHERE p.trip = 7 AND q.trip = 6 AND q.choice = 1
    sample: 10
    prompt:
      - >-
        Don't book yet, as I'm still waiting to hear from the dentist. What would I pay to get from $origin to $destination by
        $first_deadline on $first_day? The coach is £19 but takes all day and makes me ill. My account is $email.
      - >-
        Just after a price for now. $email, going to see a flat in $destination on $first_day (2 bedrooms, suspiciously cheap).
        I'd leave from $origin and need to be in by $first_deadline. How much is that for me?
    solution: [*passenger, *route, *stations, *timetables]
    must_call: *planning
    answer: $quote
    example_reply: >-
      It would cost you £$quote, on the $first_departs, arriving at $first_arrives. The standard fare for that train is
      £$first_fare.
    then:
      - prompt:
          - They've just rung and moved it, typical. Same stations, but $spoken, and in by $deadline. Book that, whatever it costs.
          - Scrap that day. It's now $ahead days from today and I must arrive by $deadline. No need to quote again, please book it.
        solution: [*booked]
        derived: [day, price]
        mentions: *booking_facts
        example_reply: *booking_reply

  cancel:
    topology: lookup -> eligibility -> calculate -> transition
    for_each: >-
      SELECT email, destination, reference, b.price,
             CASE WHEN assistance THEN b.price WHEN ahead >= 7 THEN b.price - 5 ELSE b.price / 2 END AS refund
      FROM plans JOIN bookings b USING (passenger_id, day) JOIN passengers USING (passenger_id, email) WHERE trip = 4
    prompt: &cancel
      - >-
        Well, the wedding is off (don't ask), so I shan't be going to $destination after all. I've already lost £80 on the hotel.
        Please cancel the trip that I have coming up. My email is $email.
      - >-
        $email here. I've a ticket to $destination that I haven't used yet, and work has put me on a course that whole fortnight.
        I can't find the reference. Cancel it please, I gather one always gets everything back.
    solution: &find_booking
      - *passenger
      - &booking {get_booking: {reference: $reference}}
    must_call: [find_passenger]
    asks: true
    mentions: [$refund]
    example_reply: You paid £$price for booking $reference, and the refund would be £$refund. Shall I cancel it?
    then:
      - prompt: ["Yes, cancel it.", "It is what it is. Go ahead, please."]
        solution:
          - cancel_booking: {reference: $reference, refund: $refund}
        derived: [refund]
        mentions: [$refund]
        example_reply: Booking $reference is cancelled, and £$refund is on its way back to you.

  cancel_too_late:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT email, destination, reference FROM plans JOIN bookings USING (passenger_id, day) WHERE trip = 4
    sample: 6
    setup: UPDATE bookings SET day = date($today, '1 day') WHERE reference = $reference
    prompt: *cancel
    solution: *find_booking
    must_call: [find_passenger]
    refuses: true
    mentions: [$reference]
    example_reply: I'm sorry, I cannot cancel booking $reference. You travel tomorrow, and cancelling needs two days' notice.

  claim:
    topology: lookup -> join -> eligibility -> calculate -> update
    for_each: SELECT * FROM delays WHERE in_time AND amount > 0
    sample: 16
    prompt: &claim
      - >-
        I'd like to claim for my trip to $destination on $spoken. It felt like two hours late, the heating was stuck on full and
        a man ate a whole mackerel beside me. I then paid £11 for a taxi. Please pay whatever the delay entitles me to. $email
      - >-
        My neighbour says that you pay out for late trains, she got £40 once. On $spoken I went to $destination and every train
        seemed to be behind. I've lost the ticket, but my account is $email. Could you put the claim through?
      - >-
        delay claim pls. $email, $spoken, the $destination trip. guard said something about signals or maybe wind, couldnt hear
        over the tannoy. missed the first half of the match and we lost 3-1 anyway
    solution:
      - *passenger
      - *booking
      - &record {get_running_record: {train_id: $train_id, day: $day}}
      - pay_compensation: {reference: $reference, amount: $amount}
    derived: [amount]
    must_call: &checking [find_passenger, get_running_record]
    mentions: [$amount]
    example_reply: You reached $destination $late minutes late, so I have paid you £$amount for booking $reference.

  claim_too_short:
    topology: lookup -> join -> eligibility -> refusal
    for_each: SELECT * FROM delays WHERE in_time AND amount = 0
    sample: 9
    prompt: *claim
    solution: [*passenger, *booking, *record]
    must_call: *checking
    refuses: true
    answer: $late
    example_reply: I'm sorry, I cannot pay for that trip. You arrived $late minutes late, and payments start at 15 minutes.

  claim_too_old:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT *, date(day, '28 days') AS last_day FROM delays WHERE NOT in_time AND amount > 0
    sample: 4
    prompt: *claim
    solution: [*passenger]
    must_call: [find_passenger]
    refuses: true
    answer: $last_day
    example_reply: I'm sorry, I cannot pay for the trip on $spoken, because the last day to claim was $last_day.

  claim_all:
    topology: lookup -> search -> eligibility -> calculate -> batch_update
    for_each: >-
      SELECT email, json_group_array(json_object('reference', reference, 'train_id', train_id, 'day', day)) AS trips,
             json_group_array(json_object('reference', reference, 'amount', amount)) FILTER (WHERE in_time AND amount) AS owed,
             sum(amount * in_time) AS total
      FROM delays GROUP BY email HAVING sum(in_time AND amount) > 1
    sample: 7
    prompt:
      - >-
        It has been a dreadful winter on your line and I've never once claimed, mostly from laziness. My daughter has shamed me
        into it. Go through all my past trips, pay whatever is due for delays, and tell me the total. I'm $email.
      - >-
        Doing my expenses before the 31st, and I notice that none of my trains has been on time. Please claim for every past
        journey under $email that qualifies. I don't have the dates to hand. How much is it altogether?
    solution:
      - *passenger
      - {get_booking: {reference: $it.reference}, each: $trips}
      - {get_running_record: {train_id: $it.train_id, day: $it.day}, each: $trips}
      - {pay_compensation: {reference: $it.reference, amount: $it.amount}, each: $owed}
    derived: [amount]
    must_call: *checking
    mentions: [$total]
    example_reply: I have paid every claim that qualifies, £$total in total.
