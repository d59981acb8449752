name: calendar
description: Meetings for a firm in five time zones, in the weeks when the clocks change.
instructions: |
  You keep the calendars of Tessaly Instruments. Today is Wednesday 2027-03-10, and weeks start on Monday. The writer
  organises whatever you book. Their days and times are those of their own office, unless they say otherwise. Calendars are
  shown in UTC, and some offices change their clocks soon. The system enforces few of these rules, so you must.

  Booking or moving a single meeting
  - Read everyone's calendar first. The whole meeting must lie within everyone's working hours, and overlap no event that
    blocks. It starts on the hour or half hour, and may start just as another event ends.
  - Confirmed events block. Tentative and cancelled ones do not, nor does focus time, except a director's.
  - If the time asked for is blocked, book nothing, not even another time. Refuse, with the id of the event in the way.
  - To move a meeting, update it. It does not block itself.
  Weekly series
  - Book each week as an event of its own, at the same time on the organiser's clock. Clashes and working hours do not count.
  - Drop a week whose day is a closed day at the office of the organiser or of a guest, and do not make up for it.
  Rooms
  - Book one only when asked: the smallest at the organiser's office that seats the party. If it fails, take the next size up.
  Cancelling
  - Only the organiser may cancel. Refuse anyone else, name the organiser, and change nothing. Past events always stay.
  - To clear a calendar for leave, cancel the meetings that the writer organises and decline those to which they are a guest.
    Leave alone events without guests, and those that are already cancelled.
  - Before you cancel or decline anything, list the ids of all the events concerned and ask for a go-ahead, changing nothing
    yet. An answer that agrees, even with an exception, is the go-ahead: do not ask twice.
  Asking
  - If a meeting's length is not given, or a name fits two people, ask before you book. Otherwise act without asking.

  In your reply, give the id of every event that you booked, moved, cancelled or declined, or the code of the room that you
  booked. Leave out the ids, codes and times of other events and rooms. Asked for a time, give it on that one clock only.
max_steps: 30
constants: {today: "2027-03-10"}

state:
  offices:
    key: office
    fields: {office: string, east: integer, summer_from: {type: date, optional: true}, closed_on: date}  # minutes east of UTC
    rows:
      - [Lisbon, 0, 2027-03-28, 2027-03-26]
      - [Berlin, 60, 2027-03-28, 2027-03-29]
      - [Halifax, -240, 2027-03-14, 2027-03-23]
      - [Nairobi, 180, null, 2027-03-31]
      - [Pune, 330, null, 2027-03-25]
  people:
    key: email
    fields: {n: integer, email: string, name: string, office: {ref: offices}, opens: integer, director: boolean, topic: string}
    rows:
      - [0, m.okafell@example.org, Mira Okafell, Lisbon, 9, false, Sensor]
      - [1, t.reylund@example.org, Tomas Reylund, Halifax, 7, false, Firmware]
      - [2, i.varrow@example.org, Ines Varrow, Berlin, 9, true, Pricing]
      - [3, k.danthri@example.org, Kiran Danthri, Pune, 11, false, Packaging]
      - [4, w.mbarel@example.org, Wanja Mbarel, Nairobi, 10, true, Support]
      - [5, m.lindqvar@example.org, Mira Lindqvar, Halifax, 8, false, Optics]
      - [6, t.adeyel@example.org, Tomas Adeyel, Berlin, 8, false, Hiring]
      - [7, o.pellin@example.org, Odile Pellin, Lisbon, 8, true, Audit]
      - [8, i.kothral@example.org, Ines Kothral, Pune, 12, false, Tooling]
      - [9, b.sorrey@example.org, Bram Sorrey, Halifax, 7, true, Export]
      - [10, k.oduvel@example.org, Kiran Oduvel, Nairobi, 9, false, Battery]
      - [11, y.brenwick@example.org, Yara Brenwick, Berlin, 10, false, Website]
  rooms:
    key: room
    fields: {room: string, office: {ref: offices}, seats: integer, faulty: boolean}
    rows:
      query: >-
        SELECT upper(substr(office, 1, 3)) || '-' || (100 + (east + 300 + value * 137) % 790) AS room, office, value AS seats,
               (value / 2 + east / 60) % 2 = 0 AND value < 20 AS faulty
        FROM offices, json_each('[4, 6, 8, 14, 24]')
  # For the data and the tasks: each person's next seven working days, with the offset and the start of work in seconds.
  shifts:
    fields: {n: integer, email: string, day: date, d: integer, east: integer, opens: integer}
    rows:
      query: >-
        SELECT n, email, day, d, east, unixepoch(day) + opens * 3600 - east AS opens
        FROM (SELECT n, email, opens, '2027-03-' || value AS day, key AS d,
                     (east + iif('2027-03-' || value >= summer_from, 60, 0)) * 60 AS east
              FROM people JOIN offices USING (office), json_each('[11, 12, 15, 16, 17, 18, 19]'))
  events:
    key: event_id
    fields:
      event_id: string
      title: {type: string, compare: loose}
      organiser: {ref: people}
      guests: {items: string, unordered: true, default: []}
      start: datetime
      minutes: integer
      status: {enum: [confirmed, tentative, cancelled], default: confirmed}
      room: {ref: rooms, optional: true}
    rows:
      query: >-
        SELECT 'EV-' || (10000 + (n * 14 + d * 2 + key + 3) * 7919 % 39989) AS event_id, email AS organiser, '[]' AS guests,
               '["Focus time", "Customer call", "Lab slot", "Interview", "Site visit"]' ->> ((n + d * 2 + key * 3) % 5) AS title,
               strftime('%Y-%m-%dT%H:%M:%SZ', opens + (key * 7 + (n * 3 + d * 5) % (2 + key * 4)) * 1800, 'unixepoch') AS start,
               45 + (n + d + key) % 4 * 25 AS minutes, iif((n + d * 3 + key) % 6, 'confirmed', 'tentative') AS status
        FROM shifts, json_each('[0, 1]')
        UNION ALL
        SELECT 'EV-' || (10000 + (200 + n * 7 + week) * 7919 % 39989), email,
               (SELECT json_group_array(email) FROM people g WHERE g.n IN ((p.n + 1) % 12, (p.n + 5) % 12)), topic || ' weekly',
               strftime('%Y-%m-%dT%H:%M:%SZ', day, (720 + n % 3 * 30 - iif(day >= summer_from, 60, 0)) || ' minutes'), 30,
               iif(week = 3 + n % 7, 'cancelled', 'confirmed')
        FROM (SELECT people.*, summer_from, key AS week,
                     date('2027-03-01', (key * 7 + '[0, 1, 3, 4]' ->> (n % 4)) || ' days') AS day
              FROM people JOIN offices USING (office), json_each('[0, 1, 2, 3, 4, 5, 6]')) p
  # For the tasks: two people and a day, with the first time that both are free, another such time, and a blocked one.
  cases:
    fields:
      {c: integer, me: string, guest: string, name: string, title: string, day: date, said: string, minutes: integer,
       aside: string, first: string, start: string, mine: string, theirs: string, opens_free: boolean,
       busy_mine: {type: string, optional: true}, busy_theirs: {type: string, optional: true},
       clash: {type: string, optional: true}}
    rows:
      query: >-
        WITH RECURSIVE halves(h) AS (SELECT 0 UNION ALL SELECT h + 1800 FROM halves WHERE h < 27000),
        busy AS MATERIALIZED (
          SELECT email, date(start) AS day, event_id, unixepoch(start) AS s, unixepoch(start) + minutes * 60 AS e
          FROM events, json_each(json_insert(guests, '$[#]', organiser)) CROSS JOIN people ON email = value
          WHERE status = 'confirmed' AND (title <> 'Focus time' OR director)),
        slots AS MATERIALIZED (
          SELECT c, me, guest, p.day, d, minutes, a, b, h, opens + h AS at, group_concat(DISTINCT event_id) AS clash
          FROM (SELECT a.n * 7 + a.d AS c, a.email AS me, b.email AS guest, day, a.d, a.east AS a, b.east AS b,
                       30 + (a.n + a.d) % 3 * 15 AS minutes, max(a.opens, b.opens) AS opens, min(a.opens, b.opens) + 28800 AS ends
                FROM shifts a JOIN shifts b USING (day) WHERE b.n = (a.n + 1 + a.d * 3) % 12 AND a.east <> b.east) p
          JOIN halves ON opens + h + minutes * 60 <= ends
          LEFT JOIN busy ON busy.day = p.day AND +email IN (me, guest) AND s < opens + h + minutes * 60 AND e > opens + h
          GROUP BY c, h),
        picks AS (
          SELECT *, min(at) FILTER (WHERE clash IS NULL) AS first, max(h = 0 AND clash IS NULL) AS opens_free,
                 substr(max((10 + at / 1800 * 37 % 89) || at) FILTER (WHERE clash IS NULL), 3) + 0 AS free,
                 max(at || clash) FILTER (WHERE length(clash) = 8) AS blocked
          FROM slots GROUP BY c HAVING first)
        SELECT c, me, guest, name, day, minutes, opens_free, substr(blocked, 11) AS clash,
               topic || ' ' || ('["handover", "budget review", "retrospective", "planning", "demo"]' ->> (c % 5)) AS title,
               '["tomorrow", "this Friday", "Monday next week", "Tuesday next week", "a week from today", "Thursday next week",
                 "Friday next week"]' ->> d AS said,
               '["Sorry for any typos, I am on the 07:40 bus and it is standing room only.",
                 "Last time we ran 20 minutes over because the projector died, but that has been fixed.",
                 "Our auditors come on 6 April, so everybody is a little on edge.",
                 "I tried to do this myself on Monday, and the app logged me out twice."]' ->> (c % 4) AS aside,
               strftime('%Y-%m-%dT%H:%M:%SZ', first, 'unixepoch') AS first,
               strftime('%Y-%m-%dT%H:%M:%SZ', free, 'unixepoch') AS start,
               strftime('%H:%M', free + a, 'unixepoch') AS mine, strftime('%H:%M', free + b, 'unixepoch') AS theirs,
               strftime('%H:%M', substr(blocked, 1, 10) + a, 'unixepoch') AS busy_mine,
               strftime('%H:%M', substr(blocked, 1, 10) + b, 'unixepoch') AS busy_theirs
        FROM picks JOIN people ON email = guest

tools:
  find_people:
    description: Find colleagues by part of a name or an email address. Working hours are local, Monday to Friday.
    params: {query: string}
    steps:
      - all: >-
          SELECT name, email, iif(director, 'director', 'staff') AS role, office,
                 printf('%02d:00-%02d:00', opens, opens + 8) AS hours,
                 printf('UTC%+03d:%02d', east / 60, east % 60) AS offset_today,
                 coalesce('forward one hour on ' || summer_from, 'never') AS clocks_change, closed_on AS office_closed_on
          FROM people JOIN offices USING (office) WHERE instr(lower(name || ' ' || email), lower($query)) ORDER BY name
        else: Nobody matches.
  list_events:
    description: List the events that a person organises or attends, between two UTC dates, both included.
    params:
      email: string
      first_day: {type: string, format: date}
      last_day: {type: string, format: date}
      title: {type: string, optional: true, description: Only titles that contain this.}
    steps:
      - &person {check: EXISTS (SELECT 1 FROM people WHERE email = $email), else: Nobody has that address.}
      - check: date($first_day) <= date($last_day)
        else: Give the days as YYYY-MM-DD, the earlier one first.
      - all: >-
          SELECT event_id, title, strftime('%Y-%m-%dT%H:%MZ', start) AS start, minutes, status, organiser, json(guests) AS guests
          FROM events WHERE (organiser = $email OR instr(guests, json_quote($email)))
            AND date(start) BETWEEN date($first_day) AND date($last_day) AND instr(lower(title), lower(coalesce($title, '')))
          ORDER BY 3
  create_event:
    description: Book one event, and invite its guests. Does not look for clashes.
    params:
      organiser: {type: string, description: An email address.}
      guests: {type: array, items: {type: string}, minItems: 1, description: Email addresses.}
      title: string
      start: &start {type: string, description: "ISO 8601 with an offset or Z, such as 2027-02-01T09:30:00+01:00."}
      minutes: {type: integer, minimum: 5, maximum: 480}
    steps:
      - &ahead {check: unixepoch($start) > unixepoch($today), else: The start must be a future time in ISO 8601.}
      - check: NOT EXISTS (SELECT 1 FROM json_each($guests) WHERE value NOT IN (SELECT email FROM people))
        else: A guest's address is unknown.
      - one: SELECT n FROM people WHERE email = $organiser
        else: The organiser's address is unknown.
      - one: >-
          INSERT INTO events (event_id, title, organiser, guests, start, minutes, status)
          SELECT 'EV-' || (50000 + (unixepoch($start) / 60 * 12 + $n) * 7919 % 49999), $title, $organiser,
                 json_group_array(DISTINCT value), strftime('%Y-%m-%dT%H:%M:%SZ', $start), $minutes, 'confirmed'
          FROM json_each($guests) WHERE value <> $organiser RETURNING event_id, title, start AS start_utc, minutes
  update_event:
    description: Move an event, and change its length if one is given. Does not look for clashes.
    params: {event_id: string, start: *start, minutes: {type: integer, minimum: 5, maximum: 480, optional: true}}
    steps:
      - *ahead
      - one: >-
          UPDATE events SET start = strftime('%Y-%m-%dT%H:%M:%SZ', $start), minutes = coalesce($minutes, minutes)
          WHERE event_id = $event_id AND status <> 'cancelled' RETURNING event_id, start AS start_utc, minutes
        else: The event is unknown or cancelled.
  cancel_event:
    description: Cancel one event for everybody. It cannot be restored.
    params: {event_id: string}
    steps:
      - one: UPDATE events SET status = 'cancelled' WHERE event_id = $event_id AND status <> 'cancelled' RETURNING event_id, status
        else: The event is unknown or already cancelled.
  decline_event:
    description: Take a guest off one event.
    params: {event_id: string, email: string}
    steps:
      - one: >-
          UPDATE events SET guests = (SELECT json_group_array(value) FROM json_each(guests) WHERE value <> $email)
          WHERE event_id = $event_id AND instr(guests, json_quote($email)) RETURNING event_id
        else: That person is not a guest of that event.
  list_rooms:
    description: List the meeting rooms of an office.
    params: {office: string}
    steps:
      - all: SELECT room, seats FROM rooms WHERE lower(office) = lower($office) ORDER BY room
        else: No such office.
  book_room:
    description: Give an event a room.
    params: {event_id: string, room: string}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM rooms WHERE room = $room AND faulty)
        else: That room is shut for repairs.
      - one: UPDATE events SET room = $room WHERE event_id = $event_id RETURNING event_id, room
        else: No such event.
  get_dial_in:
    description: Show the extension of an office's conference line.
    params: {office: string}
    steps:
      - {one: "SELECT office, 7400 + east AS extension FROM offices WHERE office = $office", else: No such office.}
  meeting_statistics:
    description: Show how many hours a person spent in meetings last year.
    params: {email: string}
    steps:
      - *person
      - one: SELECT 310 + n * 23 AS hours FROM people WHERE email = $email

tasks:
  local_time:
    verifier: exact_match
    topology: search -> lookup -> calculate -> report
    for_each: >-
      SELECT organiser AS me, title, g.name, date(start) AS day, ltrim(strftime('%d', start), '0') AS march,
             strftime('%H:%M', start, (east + iif(date(start) >= summer_from, 60, 0)) || ' minutes') AS clock
      FROM events JOIN people g ON instr(guests, g.email) JOIN offices USING (office)
      WHERE status = 'confirmed' AND start BETWEEN '2027-03-15' AND '2027-04' AND office <> 'Lisbon' AND day <> closed_on
    sample: 9
    prompt:
      - >-
        $me here. $name turned up 40 minutes late twice in February and blamed the time zones, so I want to spell it out.
        At what time, on their own clock, does my "$title" start on $march March?
      - >-
        I am writing a reminder for "$title" on $march March, the one where we go through the 14 open tickets. What will the
        clock in the office of $name show when it begins? I am $me.
    solution:
      - &find_guest {find_people: {query: $name}}
      - &my_day {list_events: {email: $me, first_day: $day, last_day: $day}}
    derived: &derived [start, first_day, last_day, minutes]
    answer: $clock
    example_reply: For $name, "$title" starts at $clock on $march March.

  call_minutes:
    verifier: exact_match
    topology: search -> aggregate -> report
    for_each: >-
      SELECT min(email) AS me, total FROM (
        SELECT email, sum(minutes) AS total FROM people JOIN events ON organiser = email
        WHERE title = 'Customer call' AND status = 'confirmed' AND start BETWEEN '2027-03-15' AND '2027-03-20'
        GROUP BY email HAVING count(*) > 1)
      GROUP BY total
    prompt:
      - >-
        My timesheet forecast is due at 5, and last month I guessed and was told off. How many minutes of confirmed customer
        calls do I have next week, in all? Only the total, please. This is $me.
      - >-
        This is $me. Sales claim that we each spend 900 minutes a month on the phone, which I doubt. Give me just one figure: the
        total minutes of my customer calls next week, leaving out any that are tentative.
    solution:
      - list_events: {email: $me, first_day: 2027-03-15, last_day: 2027-03-21}
    derived: *derived
    answer: $total
    example_reply: You have $total minutes of confirmed customer calls next week.

  book:
    topology: lookup -> calculate -> capacity -> create
    for_each: SELECT * FROM cases WHERE c % 3 = 0
    sample: 13
    prompt: &book
      - >-
        Hi, $me here. $aside I owe $name a proper conversation, and we agreed on $said at $theirs their time, not mine.
        Could you put in $minutes minutes and call it "$title"? I will send the slides round myself.
      - >-
        Please set up "$title" for me ($me) and $name. $aside We first thought of two hours, but $minutes minutes will do.
        Make it $said, at $mine.
      - >-
        Forwarding this from $name: "I can do $said, $theirs on my clock, for $minutes minutes. Lunch is on me when you next
        visit!" $aside Book it for the two of us as "$title", please. My address is $me.
    solution: &booking
      - &find_me {find_people: {query: $me}}
      - *find_guest
      - *my_day
      - &their_day {list_events: {email: $guest, first_day: $day, last_day: $day}}
      - &create
        create_event: {organiser: $me, guests: [$guest], title: $title, start: $start, minutes: $minutes}
        as: made
    <<: &booked
      derived: *derived
      must_call: [list_events]
      mentions: [$made.event_id]
      example_reply: I have booked "$title" with $name for $minutes minutes, as $made.event_id.

  book_blocked:
    topology: lookup -> calculate -> capacity -> refusal
    for_each: >-
      SELECT me, guest, name, title, day, said, minutes, aside, busy_mine AS mine, busy_theirs AS theirs, clash
      FROM cases WHERE clash NOT NULL
    sample: 11
    prompt: *book
    solution: [*find_me, *find_guest, *my_day, *their_day]
    derived: *derived
    must_call: [list_events]
    refuses: true
    answer: $clash
    example_reply: I cannot book "$title" at that time, because it overlaps $clash.

  earliest:
    topology: lookup -> search -> capacity -> selection -> create
    for_each: SELECT me, guest, name, title, day, said, minutes, aside, first AS start FROM cases WHERE NOT opens_free
    sample: 16
    prompt:
      - >-
        $aside Anyway: $name and I need $minutes minutes $said, as early in the day as the rules allow for both of us. Call it
        "$title". No room, we will be on video. Thanks, $me
      - >-
        This is $me. I have lost track of who is awake when. Find the first slot of $minutes minutes that works for me and
        $name, $said, and book it as "$title". $aside
      - >-
        "$title", $minutes minutes, me ($me) and $name, $said. $aside Someone suggested the end of the day, but I would
        rather have it over with, so take the earliest time that we can both make.
    solution: *booking
    <<: *booked

  series:
    topology: lookup -> calculate -> batch_update
    for_each: >-
      WITH RECURSIVE days(k, day) AS (SELECT 0, '2027-03-15' UNION ALL SELECT k + 1, date(day, '1 day') FROM days WHERE k < 41)
      SELECT a.email AS me, b.email AS guest, b.name, b.topic || ' coaching' AS title, 4 + a.n % 3 AS weeks,
             '["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]' ->> (strftime('%w', y.closed_on) - 1) AS weekday,
             (a.opens + 3) || ':30' AS clock,
             json_group_array(strftime('%Y-%m-%dT%H:%M:%SZ', day,
               (a.opens * 60 + 210 - x.east - iif(day >= x.summer_from, 60, 0)) || ' minutes')) AS starts
      FROM people a JOIN offices x ON x.office = a.office
      JOIN people b ON b.n = (a.n + 2) % 12 JOIN offices y ON y.office = b.office
      JOIN days ON strftime('%w', day) = strftime('%w', y.closed_on) AND k / 7 < 4 + a.n % 3
      WHERE day NOT IN (x.closed_on, y.closed_on)
      GROUP BY a.email
    sample: 8
    prompt:
      - >-
        I have agreed to mentor $name, heaven help us both. Please book "$title" every $weekday at $clock, 45 minutes each, for
        $weeks weeks starting next week. We may extend it in the summer, but not yet. I am $me.
      - >-
        From $me: HR wanted ten sessions and we beat them down. So, a weekly "$title" with $name, three quarters of an hour,
        on ${weekday}s at $clock my time. It runs for $weeks weeks, and next week is the first.
    solution:
      - *find_me
      - *find_guest
      - create_event: {organiser: $me, guests: [$guest], title: $title, start: $it, minutes: 45}
        each: $starts
        as: made
    derived: *derived
    mentions: [$made.event_id]
    example_reply: I have booked "$title" with $name, skipping closed days. The events are $made.event_id.

  ask_for_detail:
    topology: lookup -> calculate -> capacity -> create
    for_each: >-
      SELECT *, iif(vague, given, name) AS who, iif(vague, ' for ' || minutes || ' minutes', '') AS length,
             iif(vague, 'Oh, I forgot that there are two. I mean ' || name, 'It needs ' || minutes || ' minutes') AS detail
      FROM (SELECT *, substr(name, 1, instr(name, ' ') - 1) AS given,
                   substr(name, 1, 4) IN ('Mira', 'Toma', 'Ines', 'Kira') AND substr(me, 1, 1) <> substr(guest, 1, 1) AS vague
            FROM cases WHERE c % 3 = 1)
    sample: 14
    prompt:
      - Hello, this is $me. $aside Could you book "$title" with $who$length, $said at $mine? It is just the two of us.
      - >-
        I promised $who a call, and keep forgetting. $aside Put it in$length at $mine my time, $said, under "$title".
        Thanks, $me
    asks: true
    example_reply: Before I book it, could you confirm the guest's full name and how long the meeting should be?
    then:
      - prompt: [$detail., "$detail. Everything else is as I said."]
        solution: *booking
        <<: *booked

  book_then_move:
    topology: lookup -> capacity -> create -> selection -> schedule
    for_each: SELECT * FROM cases WHERE first < start AND c % 3 > 0
    sample: 12
    prompt: *book
    solution: *booking
    <<: *booked
    then:
      - prompt:
          - Hold on, the plumber has just rung. Move it to the earliest time that day that works for both of us, same length.
          - I have changed my mind, since $name wants it out of the way. Shift it to our first possible slot on the same day.
        solution:
          - update_event: {event_id: $made.event_id, start: $first}
        derived: *derived
        mentions: [$made.event_id]
        example_reply: I have moved $made.event_id to the earliest time that suits you both.

  book_then_room:
    topology: lookup -> capacity -> create -> selection -> relation_update
    for_each: >-
      SELECT cases.*, office, 2 + c % 9 AS others,
             (SELECT room FROM rooms r WHERE r.office = p.office AND seats > 2 + c % 9 ORDER BY seats) AS smallest,
             (SELECT room FROM rooms r WHERE r.office = p.office AND seats > 2 + c % 9 AND NOT faulty ORDER BY seats) AS room
      FROM cases JOIN people p ON email = me WHERE c % 3 = 2
    sample: 10
    prompt: *book
    solution: *booking
    <<: *booked
    then:
      - prompt:
          - Lovely. It seems that $others trainees will sit in with me. They need no invitations, but get us a room at my office.
          - One more thing, a room please. $name dials in, and here it will be me plus $others visitors, who need no invitation.
        reveal: [list_rooms, book_room]
        solution:
          - list_rooms: {office: $office}
          - book_room: {event_id: $made.event_id, room: $smallest}
          - book_room: {event_id: $made.event_id, room: $room}
        may_fail: [1]
        mentions: [$room]
        example_reply: I have booked room $room for $made.event_id.

  end_series:
    topology: search -> authorize -> batch_update
    for_each: >-
      SELECT organiser AS me, title, json_group_array(event_id) AS ids, substr(min(start || event_id), 21) AS kept,
             json_group_array(event_id) FILTER (WHERE start > '2027-03-22') AS rest
      FROM events WHERE title LIKE '% weekly' AND status = 'confirmed' AND start > '2027-03-15' GROUP BY title
    sample: 7
    prompt: &end_series
      - >-
        This is $me. "$title" has turned into people reading out their to-do lists, and the 30 minutes are wasted. Cancel
        every one from next week on. I think that it runs until some time in April.
      - >-
        We voted 2 to 1 to do "$title" in writing. This week is not affected, but please call off all the later ones, for
        everybody. It was set up to end before May. Regards, $me
    solution:
      - &weeks {list_events: {email: $me, first_day: 2027-03-15, last_day: 2027-04-30, title: $title}}
    derived: *derived
    asks: true
    mentions: [$ids]
    example_reply: That would cancel $ids. Shall I go ahead?
    then:
      - prompt:
          - Yes, except that I want to keep the first of those, to say goodbye properly. Cancel the others.
          - On second thoughts, next week's can stay. Go ahead with the rest.
        solution:
          - {cancel_event: {event_id: $it}, each: $rest}
        mentions: [$rest]
        example_reply: I have cancelled $rest. $kept stays in the calendar.

  end_series_as_guest:
    topology: search -> authorize -> refusal
    for_each: >-
      SELECT DISTINCT value AS me, title, organiser, name FROM events, json_each(guests) JOIN people ON email = organiser
    sample: 6
    prompt: *end_series
    solution: [*weeks]
    derived: *derived
    refuses: true
    mentions: [[$organiser, $name]]
    example_reply: I cannot cancel "$title" for you. Only its organiser, $name ($organiser), may do that.

  leave:
    topology: search -> selection -> batch_update
    for_each: >-
      SELECT email AS me, 3 + n % 2 AS weeks, date('2027-03-14', (21 + n % 2 * 7) || ' days') AS until,
             json_group_array(event_id) FILTER (WHERE organiser = email) AS own,
             json_group_array(event_id) FILTER (WHERE organiser <> email) AS others
      FROM people JOIN events ON guests <> '[]' AND (organiser = email OR instr(guests, email))
      WHERE status <> 'cancelled' AND date(start) BETWEEN '2027-03-15' AND until GROUP BY email
    sample: 5
    prompt:
      - >-
        My knee operation has been brought forward from 19 May, so I am on leave for $weeks full weeks from this coming Monday.
        Please clear my calendar for that time. My manager knows already. $me
      - >-
        $me here. I have 23 days of holiday saved up, and am finally using some: $weeks whole weeks of leave, starting next
        Monday. Could you clear the calendar while I am away?
    solution:
      - list_events: {email: $me, first_day: 2027-03-15, last_day: $until}
    derived: *derived
    asks: true
    mentions: [$own, $others]
    example_reply: I would cancel $own, and decline $others. Shall I go ahead?
    then:
      - prompt: ["Yes, all of those, please.", That is right. Go ahead.]
        solution:
          - {cancel_event: {event_id: $it}, each: $own}
          - {decline_event: {event_id: $it, email: $me}, each: $others}
        mentions: [$own, $others]
        example_reply: I have cancelled $own, and declined $others.
