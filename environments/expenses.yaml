name: expenses
description: Travel claims in five currencies, with hotel caps, per diems, mileage and approvers.
instructions: |
  You enter travel claims for the staff of Quillon Surveys. Today is 2027-06-14. Each trip has one claim, made of lines in
  euros. Round only a line's final amount, to the cent, halves up. The system takes any amount that it is given, so apply these rules
  yourself. Claim only what the writer asks for, and where a cap bites, claim the capped amount without asking.

  - Deadline. Nothing may be added to a claim more than 60 days after the trip's last day. Refuse, with the date of the 60th day.
  - Receipts. Each gets one line, which names it. Convert at the rate of the receipt's date or, if there is none, of the latest
    earlier day that has one. What the company card paid is never claimed: skip it when claiming a whole trip, and refuse, with
    the receipt's id, if it is all that was asked for.
  - Hotel. Claim the room, up to the city's cap for each night, plus city tax, which is outside the cap. Never the minibar.
    On a conference trip the cap is a quarter higher.
  - Taxi. The fare, plus the tip up to 10% of the fare.
  - Client dinner (category dinner). The food, never the wine, up to 40 euros for each person at the table, the writer included.
  - Per diem. One line for the whole trip: the city's daily rate for each day, but 75% of it for the first and for the last day.
    For each meal that the trip's record or the writer says was provided, take off a share of the full daily rate: 20% for a
    lunch, 30% for a dinner, and nothing for a breakfast. A client dinner that the writer paid for changes nothing.
  - Mileage. One line for the whole trip: 0.42 a kilometre until the writer's total for the year reaches 5000 km, and 0.25 from
    there on. Add 0.05 a kilometre for each colleague carried, but nothing for other passengers.
  - A whole trip means its per diem and all its receipts.
  - To correct a line, change its amount. Do not add another.
  - Submit a claim only when told to. It goes to the writer's manager, but to controller@example.org if it is over 900 euros.
  - Removing lines is final. First list their ids and ask for a go-ahead, changing nothing yet. An answer that agrees, even with
    an exception, is the go-ahead. Lines of a claim that is no longer a draft stay: refuse, with the claim's reference.

  Ask if you need the distance driven or the number at a dinner and the writer has not given it. Never estimate either.
  Otherwise act without asking. When you add or correct one line, report its amount in euros; when you add several, the claim's
  new total; when you remove lines, their ids; and when you submit, the claim's reference. Give results without the working, and
  leave out the amounts and ids of other lines, receipts and trips.
max_steps: 30
constants: {today: "2027-06-14"}

state:
  cities:
    key: city
    fields: {c: integer, city: string, currency: string, euros: number, daily: integer, cap: integer}
    rows:
      - [0, Zurich, CHF, 1.04, 72, 170]
      - [1, Krakow, PLN, 0.23, 44, 95]
      - [2, Leeds, GBP, 1.17, 58, 130]
      - [3, Denver, USD, 0.91, 66, 155]
      - [4, Bergen, NOK, 0.087, 76, 145]
  rates:
    key: [currency, day]
    fields: {currency: string, day: date, euros: number}
    rows:
      query: >-
        WITH RECURSIVE days(k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM days WHERE k < 91)
        SELECT currency, date('2027-03-15', k || ' days') AS day, round(euros * (1 + ((k * 7 + c) % 11 - 5) / 200.0), 4) AS euros
        FROM cities, days WHERE k % 7 < 5
  staff:
    key: email
    fields: {n: integer, email: string, manager: string, km: integer, aside: string}
    rows:
      query: >-
        SELECT key AS n, value || '@example.org' AS email, iif(key % 2, 'r.halvane', 'p.ostrey') || '@example.org' AS manager,
               '[4710, 1280, 4890, 5320]' ->> (key % 4) + key * 3 AS km,
               '["Sorry that this is late, my laptop spent 9 days at the repair shop.",
                 "It rained throughout and I lost a 35 euro umbrella, which I know is my own problem.",
                 "A colleague thinks that the rules changed in January, but she also thinks that Leeds is in Wales.",
                 "My rent goes out on the 28th, so the sooner the better.",
                 "I am writing from gate 22 with one bar of signal."]' ->> (key * 2 % 5) AS aside
        FROM json_each('["a.brindle", "c.dovrin", "e.farrowby", "g.hessel", "i.jarnek", "k.lomrey", "m.nuttal", "o.prewin",
                         "q.rasmun", "s.tolliv", "u.verrin", "w.yarlow", "z.abbery", "b.corlan"]')
  # Everybody has three trips: a recent one, an older one to the same city, and one whose claim is under way.
  trips:
    key: trip_id
    fields:
      trip_id: string
      t: integer
      email: {ref: staff}
      city: {ref: cities}
      first_day: date
      nights: integer
      month: string
      purpose: string
      lunches: integer
      dinners: integer
      status: {enum: [draft, submitted, paid]}
      reference: {type: string, optional: true}
      approver: {type: string, optional: true}
    rows:
      query: >-
        SELECT *, '["March", "April", "May", "June"]' ->> (strftime('%m', first_day) - 3) AS month FROM (
          SELECT 'TR-' || (10000 + (n * 3 + key + 4) * 48271 % 89989) AS trip_id, key AS t, email, city,
                 CASE key WHEN 0 THEN date('2027-05-03', (n * 5 % 23) || ' days')
                          WHEN 2 THEN date('2027-06-01', (n % 4) || ' days')
                          ELSE date(iif(n % 2, '2027-03-16', '2027-04-12'), (n * 3 % 11) || ' days') END AS first_day,
                 2 + (n + key) % 4 AS nights, iif((n + key) % 3, 'site survey', 'conference') AS purpose,
                 (n + key) % 3 AS lunches, n / 2 % 2 AS dinners, iif(key = 2 AND n % 3 = 0, 'submitted', 'draft') AS status,
                 iif(key = 2 AND n % 3 = 0, 'CL-' || (1000 + (n + 2) * 2741 % 8999), NULL) AS reference
          FROM staff, json_each('[0, 1, 2]') JOIN cities ON c = (n + key / 2 * 2) % 5)
  receipts:
    key: receipt_id
    fields:
      receipt_id: string
      trip_id: {ref: trips}
      k: integer
      kind: string
      day: date
      main: integer  # the room, the fare or the food
      extra: integer  # the city tax, the tip or the wine
      minibar: integer
      company_card: boolean
      rate: number  # this and the next are for the tasks, and no tool shows them
      due: number
    rows:
      query: >-
        SELECT receipt_id, trip_id, k, kind, day, main, extra, minibar, company_card, rate,
               round(CASE kind WHEN 'hotel' THEN min(main * rate, nights * cap * iif(purpose = 'conference', 1.25, 1))
                                                 + extra * rate
                               WHEN 'taxi' THEN (main + min(extra, main / 10.0)) * rate ELSE main * rate END, 2) AS due
        FROM (SELECT 'RC-' || (100000 + (n * 15 + t * 5 + key + 9) * 48271 % 899981) AS receipt_id, trip_id, key AS k,
                     value AS kind, nights, cap, purpose, currency,
                     date(first_day, iif(key IN (0, 2), nights, key / 3) || ' days') AS day,
                     round(CASE value WHEN 'hotel' THEN nights * cap * (0.85 + n * 3 % 7 / 10.0) WHEN 'taxi'
                           THEN 24 + (n * 7 + key * 13) % 40 ELSE 130 + n * 17 % 90 END / euros) AS main,
                     round(iif(value = 'taxi', 2 + (n + key) % 3 * 3, 11 + key * 9 + n) / euros) AS extra,
                     iif(key, 0, round((9 + n) / euros)) AS minibar, key = 0 AND n % 3 = 2 OR key = 2 AND n % 4 = 0 AS company_card
              FROM trips JOIN staff USING (email) JOIN cities USING (city), json_each('["hotel", "taxi", "taxi", "dinner"]')
              WHERE key < 3 OR t = 0 AND n % 3 = 1 OR t = 1 AND n % 2 = 0) r
        JOIN (SELECT currency, day AS quoted, euros AS rate FROM rates) USING (currency)
        WHERE quoted = date(day, CASE strftime('%w', day) WHEN '0' THEN '-2 days' WHEN '6' THEN '-1 days' ELSE '0 days' END)
  lines:
    key: line_id
    fields:
      line_id: string
      trip_id: {ref: trips}
      category: {enum: [hotel, taxi, dinner, per_diem, mileage]}
      receipt_id: {ref: receipts, optional: true}
      amount: {type: number, tolerance: 0.01}
    rows:
      query: >-
        SELECT 'LN-' || (10000 + substr(receipt_id, 4) * 7 % 89989) AS line_id, trip_id, kind AS category, receipt_id,
               due AS amount
        FROM receipts JOIN trips USING (trip_id) WHERE t = 2 AND NOT company_card
  # For the tasks: the first two trips of everybody, with the right per diem.
  cases:
    fields:
      {n: integer, t: integer, email: string, manager: string, km: integer, aside: string, trip_id: string, city: string,
       currency: string, month: string, deadline: date, daily: integer, per_diem: number}
    rows:
      query: >-
        SELECT n, t, email, manager, km, aside, trip_id, city, currency, month, daily,
               date(first_day, (nights + 60) || ' days') AS deadline,
               round(daily * (nights + 0.5 - lunches * 0.2 - dinners * 0.3), 2) AS per_diem
        FROM trips JOIN staff USING (email) JOIN cities USING (city) WHERE t < 2

tools:
  get_employee:
    description: Show an employee's manager, the kilometres claimed so far this year, and their trips.
    params: {email: string}
    steps:
      - one: >-
          SELECT manager, km AS km_this_year, (
            SELECT json_group_array(json_object('trip_id', trip_id, 'city', city, 'first_day', first_day,
                                                'last_day', date(first_day, nights || ' days')))
            FROM trips WHERE email = s.email) AS trips
          FROM staff s WHERE email = lower($email)
        else: Nobody has that address.
  get_trip:
    description: Show a trip's record, and its claim so far.
    params: {trip_id: string}
    steps:
      - one: >-
          SELECT city, first_day, date(first_day, nights || ' days') AS last_day, purpose,
                 json_object('breakfasts', nights, 'lunches', lunches, 'dinners', dinners) AS meals_provided, status, reference, (
            SELECT json_group_array(json_object('line_id', line_id, 'category', category, 'receipt_id', receipt_id,
                                                'amount', amount))
            FROM lines WHERE trip_id = $trip_id) AS lines
          FROM trips WHERE trip_id = $trip_id
        else: No such trip.
  list_receipts:
    description: List the scanned receipts of a trip. Their figures are in the receipt's currency.
    params: {trip_id: string}
    steps:
      - all: >-
          SELECT receipt_id, day, currency, main + extra + minibar AS total,
                 iif(company_card, 'company card', 'own card') AS paid_by,
                 CASE kind WHEN 'hotel' THEN printf('Hotel. Room, %d nights: %d. Minibar: %d. City tax: %d.',
                                                    nights, main, minibar, extra)
                           WHEN 'taxi' THEN printf('Taxi %s the airport. Fare: %d. Tip: %d.',
                                                   iif(k = 1, 'from', 'to'), main, extra)
                           ELSE printf('Restaurant. Food: %d. Wine: %d.', main, extra) END AS text
          FROM receipts JOIN trips USING (trip_id) JOIN cities USING (city) WHERE trip_id = $trip_id ORDER BY day
        else: No such trip.
  get_limits:
    description: Show a city's daily rate and its hotel cap for one night, both in euros.
    params: {city: string}
    steps:
      - one: SELECT daily AS daily_rate, cap AS hotel_cap FROM cities WHERE lower(city) = lower($city)
        else: No limits are set for that city.
  get_rate:
    description: Show what one unit of a currency was worth in euros on a day.
    params: {currency: {type: string, description: A code such as USD.}, day: {type: string, format: date}}
    steps:
      - one: SELECT euros FROM rates WHERE currency = upper($currency) AND day = $day
        else: No rate was published for that currency on that day.
  add_line:
    description: Add a line to a trip's claim.
    params:
      trip_id: string
      category: {enum: [hotel, taxi, dinner, per_diem, mileage]}
      amount: &euros {type: number, exclusiveMinimum: 0, description: In euros.}
      receipt_id: {type: string, optional: true, description: Leave it out for per diem and mileage.}
    steps:
      - &draft
        check: EXISTS (SELECT 1 FROM trips WHERE trip_id = $trip_id AND status = 'draft')
        else: That trip has no draft claim.
      - check: NOT EXISTS (SELECT 1 FROM lines WHERE trip_id = $trip_id AND category = $category AND receipt_id IS $receipt_id)
        else: The claim already has that line.
      - one: >-
          INSERT INTO lines VALUES (
            'LN-' || (10000 + (substr(coalesce($receipt_id, $trip_id), 4) * 7 + length($category) * 911) % 89989),
            $trip_id, $category, $receipt_id, round($amount, 2)) RETURNING line_id, category, amount
  change_line:
    description: Change the amount of a line.
    params: {line_id: string, amount: *euros}
    steps:
      - &line {one: SELECT trip_id FROM lines WHERE line_id = $line_id, else: No such line.}
      - *draft
      - one: UPDATE lines SET amount = round($amount, 2) WHERE line_id = $line_id RETURNING line_id, amount
  remove_line:
    description: Remove a line for good.
    params: {line_id: string}
    steps:
      - *line
      - *draft
      - one: DELETE FROM lines WHERE line_id = $line_id RETURNING line_id
  submit_claim:
    description: Send a trip's claim to an approver.
    params: {trip_id: string, approver: {type: string, description: An email address.}}
    steps:
      - *draft
      - one: >-
          UPDATE trips SET status = 'submitted', approver = lower($approver),
                           reference = 'CL-' || (1000 + substr(trip_id, 4) * 13 % 8999)
          WHERE trip_id = $trip_id RETURNING reference, approver
  get_travel_advice:
    description: Show the travel desk's advice for a city.
    params: {city: string}
    steps:
      - one: SELECT 'Cards are widely accepted. The currency is ' || currency || '.' AS advice FROM cities WHERE city = $city
        else: There is no advice for that city.
  get_carbon_report:
    description: Estimate the emissions of a trip.
    params: {trip_id: string}
    steps:
      - {one: SELECT 210 + nights * 31 AS kg_co2 FROM trips WHERE trip_id = $trip_id, else: No such trip.}

tasks:
  convert:
    verifier: exact_match
    topology: lookup -> calculate -> report
    for_each: >-
      SELECT aside, currency, day, 140 + n * 35 AS sum, round((140 + n * 35) * euros, 2) AS worth
      FROM staff JOIN rates ON day = date('2027-05-10', (n % 5 + n % 3 * 7) || ' days')
    sample: 4
    prompt:
      - $aside Nothing to claim, just to settle an argument. What were $sum $currency worth in euros on $day, at our rate?
      - My bank took a 3 percent fee and I want to compare. At the firm's rate for $day, how many euros is $sum $currency? $aside
    solution:
      - get_rate: {currency: $currency, day: $day}
    answer: $worth
    tolerance: 0.01
    example_reply: On $day, $sum $currency were worth €$worth.

  hotel:
    topology: lookup -> join -> eligibility -> calculate -> create
    for_each: >-
      SELECT cases.*, receipt_id, day, due, (SELECT max(day) FROM rates r WHERE r.day <= receipts.day) AS quoted
      FROM cases JOIN receipts USING (trip_id) WHERE k = 0 AND NOT company_card AND deadline >= $today
    sample: 14
    prompt: &hotel
      - This is $email. $aside Could you put the hotel from my $month trip to $city on the claim? The receipt is scanned.
      - >-
        The place where I stayed in $city in $month had 4 stars and no working lift. Please claim whatever I am allowed for it.
        The rest of that trip can wait. $aside Regards, $email
      - From $email. $aside Only the hotel bill for now, please, for $city, the $month visit. I may have raided the minibar.
    solution:
      - &employee {get_employee: {email: $email}}
      - &trip {get_trip: {trip_id: $trip_id}}
      - &receipts {list_receipts: {trip_id: $trip_id}}
      - &limits {get_limits: {city: $city}}
      - &rate {get_rate: {currency: $currency, day: $quoted}}
      - add_line: {trip_id: $trip_id, category: hotel, receipt_id: $receipt_id, amount: $due}
    <<: &claimed
      derived: &derived [amount, day]
      mentions: [$due]
      tolerance: 0.01
      example_reply: I have added a line of €$due to your claim for $city.

  hotel_on_company_card:
    topology: lookup -> join -> eligibility -> refusal
    for_each: >-
      SELECT cases.*, receipt_id FROM cases JOIN receipts USING (trip_id) WHERE k = 0 AND company_card AND deadline >= $today
    prompt: *hotel
    solution: [*employee, *receipts]
    refuses: true
    answer: $receipt_id
    example_reply: I cannot claim the hotel, because receipt $receipt_id was paid with the company card.

  weekend_taxi:
    topology: lookup -> join -> calculate -> create
    for_each: >-
      SELECT cases.*, receipt_id, day, due, date(day, '-6 days', 'weekday 5') AS quoted,
             iif(k = 1, 'from the airport into town', 'back to the airport') AS ride
      FROM cases JOIN receipts USING (trip_id)
      WHERE kind = 'taxi' AND NOT company_card AND deadline >= $today AND strftime('%w', day) IN ('0', '6')
    sample: 9
    prompt:
      - $aside In $city in $month I took a cab $ride, and the driver talked for 50 minutes. Claim just that ride, please. $email
      - This is $email. Please add one taxi to my $month claim for $city, the one $ride. I tipped, as one does. $aside
    solution:
      - *employee
      - *receipts
      - get_rate: {currency: $currency, day: $day}
      - *rate
      - add_line: {trip_id: $trip_id, category: taxi, receipt_id: $receipt_id, amount: $due}
    may_fail: [2]
    <<: *claimed

  per_diem:
    topology: lookup -> eligibility -> calculate -> create
    for_each: SELECT *, per_diem AS due FROM cases WHERE deadline >= $today AND n % 2 = 0
    sample: 10
    prompt: &per_diem
      - $email here. $aside I have not had my per diem for $city in $month. Could you enter it? I will do the receipts myself.
      - >-
        Please claim the daily allowance, and nothing else, for the trip that I made to $city in $month. The flight out was 3
        hours late, if that matters. $aside I am $email.
      - $aside Somebody told me that per diem is a flat 50 a day. Whatever it is, put it in for $city, $month. Thanks, $email
    solution: &allowance
      - *employee
      - *trip
      - *limits
      - &add_per_diem {add_line: {trip_id: $trip_id, category: per_diem, amount: $per_diem}, as: line}
    <<: *claimed

  too_late:
    topology: lookup -> calculate -> eligibility -> refusal
    for_each: SELECT * FROM cases WHERE deadline < $today
    prompt: *per_diem
    solution: [*employee]
    refuses: true
    answer: $deadline
    example_reply: I cannot add the per diem for $city, because the deadline for that claim was $deadline.

  mileage:
    topology: lookup -> calculate -> create
    for_each: &drives >-
      SELECT *, round(leg * 2 * (0.25 + colleagues * 0.05) + max(0, min(leg * 2, 5000 - km)) * 0.17, 2) AS due,
             '["My dog came along, and nobody else.", "A colleague rode with me both ways, and so did my brother.",
               "I had two colleagues in the car both ways."]' ->> colleagues AS company
      FROM (SELECT *, 96 + (n * 37 + t * 59) % 140 AS leg, (n + t) % 3 AS colleagues FROM cases WHERE deadline >= $today)
    sample: 12
    prompt:
      - >-
        For my $month trip to $city I drove my own car to the airport and back, $leg km each way. $company Fuel is 1.89 a litre
        these days! Please claim the mileage. $aside $email
      - This is $email. $aside Mileage for $city in $month, please. It was $leg km out, and the same road home. $company
    solution: &driving
      - *employee
      - add_line: {trip_id: $trip_id, category: mileage, amount: $due}
    <<: *claimed

  mileage_how_far:
    topology: lookup -> calculate -> create
    for_each: *drives
    sample: 11
    prompt:
      - For my $month trip to $city I drove to the airport and back, 2 hours each way. $company Claim the mileage, please. $email
      - This is $email. $aside Mileage for $city in $month, please. I used my own car, and most of a tank. $company
    asks: true
    example_reply: How many kilometres did you drive?
    then:
      - prompt: ["The map says $leg km, one way. I came back by the same road.", "It is $leg km there, and as much again back."]
        solution: *driving
        <<: *claimed

  dinner_how_many:
    topology: lookup -> join -> calculate -> create
    for_each: >-
      SELECT cases.*, receipt_id, 2 + (n + t) % 4 AS clients, min(due, (3 + (n + t) % 4) * 40) AS due,
             (SELECT max(day) FROM rates r WHERE r.day <= receipts.day) AS quoted
      FROM cases JOIN receipts USING (trip_id) WHERE kind = 'dinner' AND deadline >= $today
    sample: 9
    prompt:
      - I took the clients out to dinner in $city in $month, and we got the 2-year contract. Please claim that bill. $aside $email
      - This is $email. $aside There is a restaurant receipt on my $month trip to $city, a client dinner. Can you claim it?
    asks: true
    example_reply: How many people were at the table, including you?
    then:
      - prompt: ["There were $clients of them, and me.", "Me and $clients clients. One more was invited, but never came."]
        solution:
          - *employee
          - *receipts
          - *rate
          - add_line: {trip_id: $trip_id, category: dinner, receipt_id: $receipt_id, amount: $due}
        <<: *claimed

  per_diem_corrected:
    topology: lookup -> calculate -> create -> update
    for_each: >-
      SELECT *, per_diem AS due, round(per_diem - daily * iif(n % 3, 0.3, 0.5), 2) AS corrected,
             iif(n % 3, 'one dinner', 'one lunch and one dinner') AS meals
      FROM cases WHERE deadline >= $today AND (n % 2 OR t)
    sample: 13
    prompt: *per_diem
    solution: *allowance
    <<: *claimed
    then:
      - prompt:
          - Oh, wait. Our hosts also gave us $meals, on top of what the record says. Please put that right.
          - Sorry, I have just seen my diary. Besides the meals on file, I was provided with $meals. Can you fix the line?
        solution:
          - change_line: {line_id: $line.line_id, amount: $corrected}
        derived: *derived
        mentions: [$corrected]
        tolerance: 0.01
        example_reply: I have changed the per diem from €$due to €$corrected.

  whole_trip:
    topology: lookup -> search -> calculate -> batch_update -> aggregate -> transition
    for_each: >-
      SELECT cases.*, round(per_diem + sum(owed), 2) AS total,
             iif(per_diem + sum(owed) > 900, 'controller@example.org', manager) AS approver,
             iif(max(k) = 3, 'The restaurant bill is a dinner that I gave for three clients.', 'I entertained nobody.') AS dinner,
             json_group_array(DISTINCT (SELECT max(day) FROM rates r WHERE r.day <= b.day)) AS days,
             json_group_array(json_object('id', receipt_id, 'kind', kind, 'due', owed)) AS bills
      FROM cases JOIN (SELECT *, iif(kind = 'dinner', min(due, 160), due) AS owed FROM receipts) b USING (trip_id)
      WHERE NOT company_card AND deadline >= $today GROUP BY trip_id
    sample: 16
    prompt:
      - >-
        This is $email. $aside Please enter the whole of my $month trip to $city. $dinner I want to see the total before it
        goes anywhere.
      - >-
        I have scanned every scrap of paper from $city in $month, and cannot remember which card I used for what. I did not
        drive. $dinner Claim the whole trip for me, but do not submit it yet. $aside $email
    solution:
      - *employee
      - *trip
      - *receipts
      - *limits
      - {get_rate: {currency: $currency, day: $it}, each: $days}
      - {add_line: {trip_id: $trip_id, category: $it.kind, receipt_id: $it.id, amount: $it.due}, each: $bills}
      - *add_per_diem
    derived: *derived
    mentions: [$total]
    tolerance: 0.04
    example_reply: I have entered the trip to $city, and the claim now comes to €$total.
    then:
      - prompt: ["That will do. Send it off, please.", "Less than I hoped, but never mind. Submit it."]
        reveal: [submit_claim]
        solution:
          - {submit_claim: {trip_id: $trip_id, approver: $approver}, as: sent}
        mentions: [$sent.reference]
        example_reply: I have submitted the claim to $approver, under reference $sent.reference.

  remove_lines:
    topology: lookup -> eligibility -> batch_update
    for_each: >-
      SELECT email, aside, trip_id, city, json_group_array(line_id) AS ids, max(iif(k = 1, line_id, '')) AS kept,
             json_group_array(line_id) FILTER (WHERE k <> 1) AS rest
      FROM trips JOIN staff USING (email) JOIN lines USING (trip_id) JOIN receipts USING (receipt_id, trip_id)
      WHERE status = 'draft' GROUP BY trip_id HAVING count(*) > 1
    prompt: &remove_lines
      - This is $email. The client has offered to pay for my June trip to $city directly, so take every line off that claim. $aside
      - $aside I made a mess of the claim for $city this month, and want to start again. Please remove all its lines. $email
    solution: [*employee, *trip]
    asks: true
    mentions: [$ids]
    example_reply: That would remove $ids for good. Shall I go ahead?
    then:
      - prompt:
          - Yes, but on reflection keep the taxi from the airport on the day I arrived. The rest can go.
          - Go ahead, except for the cab from the airport into town, which should stay.
        solution:
          - *receipts
          - {remove_line: {line_id: $it}, each: $rest}
        mentions: [$rest]
        example_reply: I have removed $rest, and kept $kept.

  remove_submitted:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT email, aside, trip_id, city, reference FROM trips JOIN staff USING (email) WHERE status = 'submitted'
    prompt: *remove_lines
    solution: [*employee, *trip]
    refuses: true
    answer: $reference
    example_reply: I cannot remove the lines, because claim $reference has already been submitted.
