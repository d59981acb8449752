name: rota
description: The rota of a care home, with rest rules, overnight shifts, weekly hour caps, certificates, swaps and leave.
instructions: |
  You run the rota of Hollin House care home for its managers. Today is Thursday 4 September 2031, and the rota covers Monday 8 to
  Sunday 21 September. The system checks none of the rules below, so read a person's schedule before you give them any shift.

  Hours
  - A shift goes by the day on which it starts. One that ends at an earlier time than it starts runs into the next morning.
  - Paid hours are a shift's length less its break: an hour on a night shift, and otherwise 30 minutes if it is over 6 hours long.
  - Weeks run from Monday to Sunday. All of a shift's hours count in the week in which it starts.
  A person may work a shift only if all of these hold. No manager can waive them, and neither can the person.
  - They hold the certificate that it needs, valid up to and including the day on which it ends.
  - They have at least 11 hours between it and each of their other shifts, before and after.
  - Their paid hours that week, with it, do not exceed their weekly cap.
  - No part of it falls on a day of their leave, so a night shift that runs into leave is barred.
  - If it is a night shift, they have not opted out of nights. Twilight shifts are not nights.
  Cover
  - When asked to find cover, give the shift to the person with the fewest paid hours that week among those who may work it.
    In a tie, take the one with the higher weekly cap.
  - Only if nobody may work it, book the agency with the lowest hourly rate for that kind of shift: the night rate for nights, and
    otherwise the day rate. If it has nobody, try the next cheapest. Never use an agency that is not approved.
  - When a manager names a person who may not work the shift, do not find someone else.
  Swaps and leave
  - A swap needs each person to be allowed the other's shift, once they have given up their own.
  - When you book leave, release every shift of that person of which any part falls on a day of the leave. Do not find cover.

  When to ask
  - Before booking leave that would release shifts, give the id of each such shift and ask for a yes. If the manager then changes
    the dates and tells you to go ahead, do so without asking again.
  - If a name fits more than one member of staff, ask which is meant, even if only one of them could work the shift.
  - Otherwise act at once, without a question. Text someone only when asked to.
  What to say
  - After giving someone a shift, give their name and their paid hours for that week, with the shift. After a swap, give the new
    paid hours for that week of the person named first. Write hours as decimals, such as 12.25.
  - After booking an agency or leave, or sending a text, give the reference.
  - When a rule forbids a request, change nothing and say why. Give the id of the shift that is too close, the paid hours that the
    week would come to, or the reference of the leave, as the case may be.
  - Replies are pinned up in the office, so leave out your workings, other people's hours, and the ids of other shifts and leave.
max_steps: 30

state:
  staff:
    key: staff_id
    fields: {staff_id: string, name: string, weekly_cap: number, nights: {enum: [willing, opted_out]}, post: integer}
    rows:
      - [ST-4817, Amara Quill, 35, willing, 0]
      - [ST-2264, Bastian Orrel, 40, opted_out, 1]
      - [ST-9031, Cerys Maddern, 37.5, willing, 2]
      - [ST-5578, Dov Halloway, 30, willing, 3]
      - [ST-7142, Amara Tolland, 36, willing, 4]
      - [ST-3695, Fenn Larkin, 39, willing, 5]
      - [ST-8406, Greer Okoro, 44, willing, 6]
      - [ST-1953, Dov Penhale, 28, opted_out, 7]
      - [ST-6320, Isaura Venn, 33, opted_out, 8]
      - [ST-2789, Cerys Whitlow, 38, willing, 9]
      - [ST-7864, Kasimir Rudd, 42, willing, 10]
      - [ST-4105, Liesel Brandt, 32, willing, 11]
  # Every shift that a day can have, in hours from midnight. No tool reads this. Each is the usual post of one member of staff.
  posts:
    key: post
    fields: {post: integer, unit: string, needs: string, kind: string, opens: number, closes: number, paid: number}
    rows:
      - [0, Birch, medication, early, 7, 14.5, 7]
      - [1, Birch, medication, late, 13.75, 22, 7.75]
      - [2, Birch, medication, night, 21.5, 31.25, 8.75]
      - [3, Birch, medication, twilight, 18.5, 24.5, 6]
      - [4, Cedar, hoist, early, 6.75, 14, 6.75]
      - [5, Cedar, hoist, late, 14, 21.5, 7]
      - [6, Cedar, hoist, night, 21, 31, 9]
      - [7, Cedar, hoist, twilight, 18, 24.75, 6.25]
      - [8, Rowan, dementia, early, 7.5, 15.25, 7.25]
      - [9, Rowan, dementia, late, 13.5, 21.75, 7.75]
      - [10, Rowan, dementia, night, 22, 31.5, 8.5]
      - [11, Rowan, dementia, twilight, 17.25, 23, 5.75]
  certificates:
    key: [staff_id, skill]
    fields: {staff_id: {ref: staff}, skill: string, valid_until: date}
    rows:
      query: >-
        SELECT staff_id, '["medication", "hoist", "dementia"]' ->> ((post / 4 + value * (1 + post % 2)) % 3) AS skill,
               date('2031-09-08', iif(value AND post % 3 = 1, post, 60 + post * 23 + value * 41) || ' days') AS valid_until
        FROM staff, json_each('[0, 1]')
  leave:
    key: leave_ref
    fields: {leave_ref: string, staff_id: {ref: staff}, first_day: date, last_day: date}
    rows:
      query: >-
        SELECT 'LV-' || (10000 + substr(staff_id, 4) * 613 % 39989) AS leave_ref, staff_id,
               date('2031-09-08', (post * 5 % 12) || ' days') AS first_day,
               date('2031-09-09', (post * 5 % 12) || ' days') AS last_day
        FROM staff WHERE post % 3 <> 1
  shifts:
    key: shift_id
    fields:
      shift_id: string
      day: date
      post: {ref: posts}
      staff_id: {ref: staff, optional: true}
      agency: {type: string, optional: true}
    rows:
      query: >-
        SELECT 'SH-' || (10000 + (d * 12 + post + 7) * 7411 % 89989) AS shift_id, day, post, iif(works, staff_id, NULL) AS staff_id
        FROM (SELECT *, (d * 2 + post * 3 + d / 7) % 7 < 3 + (post + d / 7) % 3 / 2 AND NOT EXISTS (
                          SELECT 1 FROM leave WHERE staff_id = s.staff_id
                            AND day BETWEEN date(first_day, '-1 day') AND last_day) AS works
              FROM staff s, (SELECT value AS d, date('2031-09-08', value || ' days') AS day
                             FROM json_each('[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]')))
        WHERE works OR (d + post * 2) % 5 < 2
  agencies:
    key: agency
    fields: {agency: string, day_rate: number, night_rate: number, approved: boolean}
    rows:
      - [Carewell, 24.5, 33, true]
      - [Nightjar, 28, 29.5, true]
      - [Swiftstaff, 19, 23, false]
      - [Tendwell, 26, 31, true]
  fully_booked:
    fields: {agency: {ref: agencies}}
    rows: []
  texts:
    key: text_ref
    fields: {text_ref: string, staff_id: {ref: staff}, shift_id: {ref: shifts}}
    rows: []
  # The two tables below are the answer key, which no tool reads. Times are hours from the start of the rota.
  spans:
    fields:
      {shift_id: string, holder: {type: string, optional: true}, day: date, end_day: date, week: integer, spoken: string,
       unit: string, kind: string, needs: string, opens: number, closes: number, paid: number}
    rows:
      query: >-
        SELECT shift_id, staff_id AS holder, day, date(day, (closes > 24) || ' days') AS end_day, d / 7 AS week,
               unit, kind, needs, paid, d * 24 + opens AS opens, d * 24 + closes AS closes,
               ('["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]' ->> (d % 7))
               || iif(post % 2, iif(d < 7, ' of the rota''s first week', ' of the rota''s second week'),
                      ' ' || (d + 8) || ' September') AS spoken
        FROM (SELECT *, substr(day, 9) - 8 AS d FROM shifts) JOIN posts USING (post)
  # How each certificate holder stands towards each shift. `faults` counts the rules broken, apart from the weekly cap.
  fits:
    fields:
      {shift_id: string, staff_id: string, hours: number, clash: {type: string, optional: true},
       away: {type: string, optional: true}, faults: integer}
    rows:
      query: >-
        SELECT s.shift_id, p.staff_id, total(o.paid * (o.week = s.week)) + s.paid AS hours, leave_ref AS away,
               max(iif(o.opens < s.closes + 11 AND s.opens < o.closes + 11, o.shift_id, NULL)) AS clash,
               sum(o.opens < s.closes + 11 AND s.opens < o.closes + 11) + (leave_ref IS NOT NULL) + (valid_until < s.end_day)
               + (s.kind = 'night' AND nights = 'opted_out') AS faults
        FROM spans s JOIN certificates c ON skill = s.needs JOIN staff p USING (staff_id) JOIN spans o ON o.holder = p.staff_id
        LEFT JOIN leave l ON l.staff_id = p.staff_id AND first_day <= s.end_day AND last_day >= s.day
        WHERE s.holder IS NULL OR (s.holder <> p.staff_id AND s.week = 1) GROUP BY 1, 2

tools:
  list_shifts:
    description: List the shifts that start on a day, filled or not.
    params: {day: &day {type: string, format: date, description: YYYY-MM-DD}}
    steps:
      - all: >-
          SELECT shift_id, unit, kind, strftime('%H:%M', opens * 3600, 'unixepoch') AS starts,
                 strftime('%H:%M', closes * 3600, 'unixepoch') AS ends, needs, coalesce(name, agency, 'unfilled') AS worked_by
          FROM shifts s JOIN posts USING (post) LEFT JOIN staff USING (staff_id) WHERE day = $day ORDER BY unit, opens
        else: The rota does not cover that day.
  search_staff:
    description: Find staff by first name or surname, or by a certificate that they have held. With neither, list everyone.
    params: {name: {type: string, optional: true}, certificate: {enum: [medication, hoist, dementia], optional: true}}
    steps:
      - all: >-
          SELECT staff_id, name FROM staff s
          WHERE ($name IS NULL OR name LIKE '%' || substr($name, 1, instr($name || ' ', ' ') - 1) || '%')
            AND ($certificate IS NULL OR staff_id IN (SELECT staff_id FROM certificates WHERE skill = $certificate)) ORDER BY name
  get_schedule:
    description: Show a person's cap, certificates, leave and shifts.
    params: {staff_id: string}
    steps:
      - one: >-
          SELECT name, weekly_cap, nights,
                 (SELECT json_group_array(json_object('certificate', skill, 'valid_until', valid_until))
                  FROM certificates WHERE staff_id = $staff_id) AS certificates,
                 (SELECT json_group_array(json_object('leave_ref', leave_ref, 'first_day', first_day, 'last_day', last_day))
                  FROM leave WHERE staff_id = $staff_id) AS leave,
                 (SELECT json_group_array(json_object('shift_id', shift_id, 'day', day, 'kind', kind,
                    'starts', strftime('%H:%M', opens * 3600, 'unixepoch'), 'ends', strftime('%H:%M', closes * 3600, 'unixepoch')))
                  FROM (SELECT * FROM shifts JOIN posts USING (post) WHERE staff_id = $staff_id ORDER BY day)) AS shifts
          FROM staff WHERE staff_id = $staff_id
        else: No such member of staff.
  list_agencies:
    description: List the staffing agencies, with their hourly rates.
    steps:
      - all: SELECT agency, day_rate, night_rate, iif(approved, 'yes', 'no') AS approved FROM agencies
  get_canteen_menu:
    description: Show this week's staff meals.
    steps:
      - all: SELECT value AS meal FROM json_each('["Leek soup", "Fish pie", "Lentil bake"]')
  get_car_park:
    description: Show how many parking spaces are free now.
    steps: [one: SELECT 3 AS free_spaces]
  assign_shift:
    description: Give an unfilled shift to a member of staff.
    params: {shift_id: string, staff_id: string}
    steps:
      - run: UPDATE shifts SET staff_id = $staff_id WHERE shift_id = $shift_id AND staff_id IS NULL AND agency IS NULL
        else: The shift is unknown or already filled.
  release_shift:
    description: Take a shift from whoever has it, and leave it unfilled.
    params: {shift_id: string}
    steps:
      - run: UPDATE shifts SET staff_id = NULL WHERE shift_id = $shift_id AND staff_id IS NOT NULL
        else: No member of staff has that shift.
  swap_shifts:
    description: Exchange the people who work two shifts.
    params: {first_shift: string, second_shift: string}
    steps:
      - one: >-
          SELECT a.staff_id AS first_was, b.staff_id AS second_was FROM shifts a JOIN shifts b ON a.staff_id <> b.staff_id
          WHERE a.shift_id = $first_shift AND b.shift_id = $second_shift
        else: Those are not two different people's shifts.
      - run: >-
          UPDATE shifts SET staff_id = iif(staff_id = $first_was, $second_was, $first_was)
          WHERE shift_id IN ($first_shift, $second_shift)
  book_agency:
    description: Ask an agency to fill an unfilled shift. A booking cannot be undone.
    params: {shift_id: string, agency: string}
    steps:
      - one: SELECT agency AS firm FROM agencies WHERE agency LIKE $agency
        else: No such agency.
      - check: $firm NOT IN (SELECT agency FROM fully_booked)
        else: $firm has nobody for that shift.
      - one: >-
          UPDATE shifts SET agency = $firm WHERE shift_id = $shift_id AND staff_id IS NULL AND agency IS NULL
          RETURNING agency, 'AG-' || (10000 + substr(shift_id, 4) * 733 % 89989) AS reference
        else: The shift is unknown or already filled.
  book_leave:
    description: Record leave, from its first day to its last. This releases no shifts.
    params: {staff_id: string, first_day: *day, last_day: *day}
    steps:
      - check: $first_day <= $last_day
        else: The leave ends before it starts.
      - one: >-
          INSERT INTO leave
          VALUES ('LV-' || (50000 + (substr($staff_id, 4) * 733 + substr($first_day, 9) * 97 + substr($last_day, 9)) % 49999),
                  $staff_id, $first_day, $last_day) RETURNING leave_ref
  send_text:
    description: Text a person the details of a shift.
    params: {staff_id: string, shift_id: string}
    steps:
      - one: >-
          INSERT INTO texts
          VALUES ('TX-' || (10000 + (substr($shift_id, 4) * 31 + substr($staff_id, 4)) % 89989), $staff_id, $shift_id)
          RETURNING text_ref

tasks:
  hours_on_day:
    verifier: exact_match
    topology: search -> calculate -> aggregate -> report
    for_each: >-
      SELECT day, 0 + substr(day, 9) AS date, sum(paid) AS total FROM spans WHERE holder IS NOT NULL
      GROUP BY day HAVING count(*) > 3
    sample: 5
    prompt:
      - >-
        Head office has a new spreadsheet, with 11 tabs. For one cell of it I need the total paid hours of all the filled shifts
        that start on $date September, across the whole home. Leave the unfilled ones out.
      - >-
        The inspector may drop in on $date September, and last time she asked me this and I just stared at her. Counting only
        shifts that start that day and have someone on them, how many paid hours do we have in all three units together?
    solution:
      - &shifts {list_shifts: {day: $day}}
    derived: [day]
    answer: $total
    example_reply: The filled shifts that start on $date September come to $total paid hours.

  assign_then_text:
    topology: search -> lookup -> eligibility -> schedule -> create
    for_each: >-
      SELECT shift_id, staff_id, name, day, spoken, unit, kind, hours, weekly_cap
      FROM fits JOIN spans USING (shift_id) JOIN staff USING (staff_id) WHERE holder IS NULL AND NOT faults AND hours <= weekly_cap
    sample: 16
    prompt: &assign
      - >-
        I bumped into $name in the laundry, who is saving for a van and wants all the work going. There's a gap on $unit, the
        $kind shift on $spoken. I haven't looked at the rest of their week but they say it's fine. Put them down for it, please.
      - >-
        We've 2 new residents arriving in $unit and the lift is being serviced, so I can't leave the $kind on $spoken empty. Give
        it to $name. They did about 25 hours one week in August, if that's any guide.
      - >-
        can you put $name on the $unit $kind, $spoken. they've said yes already. writing this from the pharmacy queue, 9 people
        ahead of me, so sorry if i'm slow to answer
    solution: &assigning
      - *shifts
      - &find {search_staff: {name: $name}}
      - &schedule {get_schedule: {staff_id: $staff_id}}
      - &give {assign_shift: {shift_id: $shift_id, staff_id: $staff_id}}
    derived: [day]
    must_call: [get_schedule]
    mentions: [$hours]
    example_reply: &assigned $name now has the $kind shift on $unit, and $hours paid hours that week, within a cap of $weekly_cap.
    then:
      - prompt:
          - Thanks. Text them the details, would you? They never look at the board.
          - Good. The text service is working again, so send them a message about that shift. Nobody else needs one.
        reveal: [send_text]
        solution:
          - {send_text: {staff_id: $staff_id, shift_id: $shift_id}, as: sent}
        mentions: [$sent.text_ref]
        example_reply: I have texted $name. The reference is $sent.text_ref.

  assign_clash:
    topology: search -> lookup -> eligibility -> refusal
    for_each: >-
      SELECT shift_id, staff_id, name, day, spoken, unit, kind, coalesce(clash, away) AS obstacle,
             iif(away IS NULL, 'they would have under 11 hours of rest next to shift', 'it falls in their leave') AS reason
      FROM fits JOIN spans USING (shift_id) JOIN staff USING (staff_id)
      WHERE holder IS NULL AND faults = 1 AND hours <= weekly_cap
        AND (away IS NOT NULL AND end_day > day OR day <> (SELECT day FROM shifts WHERE shift_id = clash))
    sample: 10
    prompt: *assign
    solution: [*shifts, *find, *schedule]
    derived: [day]
    must_call: [get_schedule]
    refuses: true
    mentions: [$obstacle]
    example_reply: I cannot give $name shift $shift_id, because $reason $obstacle.

  assign_over_cap:
    topology: search -> lookup -> capacity -> refusal
    for_each: >-
      SELECT staff_id, name, day, spoken, unit, kind, hours, CAST(hours - 0.25 AS INTEGER) AS cap
      FROM fits JOIN spans USING (shift_id) JOIN staff USING (staff_id)
      WHERE holder IS NULL AND NOT faults AND cap >= (
        SELECT max(total(paid * week), total(paid * (1 - week))) FROM spans WHERE holder = staff_id)
    sample: 7
    setup: UPDATE staff SET weekly_cap = $cap WHERE staff_id = $staff_id
    prompt: *assign
    solution: [*shifts, *find, *schedule]
    derived: [day]
    must_call: [get_schedule]
    refuses: true
    mentions: [$hours]
    example_reply: I cannot give $name that shift. Their week would come to $hours paid hours, over their cap of $cap.

  assign_which:
    topology: search -> selection -> eligibility -> schedule
    for_each: >-
      SELECT shift_id, staff_id, p.name, first, day, spoken, unit, kind, hours, weekly_cap,
             substr(p.name, length(first) + 2) AS surname
      FROM fits JOIN spans USING (shift_id)
      JOIN (SELECT *, substr(name, 1, instr(name, ' ') - 1) AS first FROM staff) p USING (staff_id)
      WHERE holder IS NULL AND NOT faults AND hours <= weekly_cap AND first IN ('Amara', 'Cerys', 'Dov')
    sample: 12
    prompt:
      - >-
        There's a sticky note on my desk, under 3 others, saying that $first will do the $kind on $unit on $spoken. Good of them,
        as it's been empty for ages. Please put it on the rota.
      - >-
        I'm covering from our sister home and don't know everyone yet. Someone called $first rang about the $unit $kind shift on
        $spoken and would like it. The line was dreadful. Can you give it to them?
    solution:
      - search_staff: {name: $first}
    must_call: [search_staff]
    asks: true
    example_reply: We have two members of staff called $first. Which one do you mean?
    then:
      - prompt: ["Ah, I've checked, and it's $surname.", "I didn't think of that. $name, apparently."]
        solution: [*shifts, *schedule, *give]
        derived: [day]
        must_call: [get_schedule]
        mentions: [$hours]
        example_reply: *assigned

  find_cover:
    topology: search -> eligibility -> compare -> selection -> schedule
    for_each: >-
      SELECT shift_id, staff_id, name, day, spoken, unit, kind, needs, hours, weekly_cap,
             (SELECT json_group_array(staff_id) FROM certificates WHERE skill = needs) AS holders
      FROM (SELECT *, row_number() OVER (PARTITION BY shift_id ORDER BY hours, weekly_cap DESC) AS place
            FROM fits JOIN spans USING (shift_id) JOIN staff USING (staff_id)
            WHERE holder IS NULL AND NOT faults AND hours <= weekly_cap)
      WHERE place = 1
    sample: 15
    prompt: &cover
      - >-
        The $kind shift on $unit on $spoken still has nobody on it, and a resident's daughter has noticed. Last time I rang round
        7 people from the car park. Please find cover and put it on the rota.
      - >-
        Could you sort cover for $unit, $kind, $spoken? The deputy says just get Swiftstaff because they're cheap, and the cook
        says Fenn is always free, but do it by the book, whoever it turns out to be.
      - >-
        hole in the rota: $spoken, $unit $kind. i'm in a safeguarding meeting till 5 then the boiler man's coming. find cover
        pls and tell me what you did
    solution:
      - *shifts
      - &holders {search_staff: {certificate: $needs}}
      - &schedules {get_schedule: {staff_id: $it}, each: $holders}
      - *give
    derived: [day]
    must_call: [get_schedule]
    mentions: [$name, $hours]
    example_reply: *assigned

  cover_by_agency:
    topology: search -> eligibility -> selection -> capacity -> schedule
    for_each: >-
      SELECT shift_id, day, end_day, spoken, unit, kind, needs, iif(kind = 'night', 'Nightjar', 'Carewell') AS cheapest,
             (SELECT json_group_array(staff_id) FROM certificates WHERE skill = needs) AS holders
      FROM spans WHERE holder IS NULL
    sample: 8
    # Whoever could have worked the shift is on leave, or has a certificate that runs out the day before it ends.
    setup:
      - INSERT INTO fully_booked VALUES ($cheapest)
      - >-
        UPDATE certificates SET valid_until = date($end_day, '-1 day') WHERE skill = $needs AND staff_id IN (
          SELECT staff_id FROM fits JOIN staff USING (staff_id) WHERE shift_id = $shift_id AND NOT faults AND hours <= weekly_cap)
    prompt: *cover
    solution:
      - *shifts
      - *holders
      - *schedules
      - list_agencies: {}
      - book_agency: {shift_id: $shift_id, agency: $cheapest}
      - {book_agency: {shift_id: $shift_id, agency: Tendwell}, as: booked}
    may_fail: [4]
    derived: [day]
    must_call: [get_schedule, list_agencies]
    mentions: [$booked.reference]
    example_reply: >-
      None of our staff may work it and $cheapest had nobody, so I have booked Tendwell. The reference is $booked.reference.

  swap:
    topology: lookup -> eligibility -> relation_update
    for_each: >-
      SELECT a.shift_id AS mine, b.shift_id AS theirs, p.staff_id, p.name, q.staff_id AS other_id, q.name AS other,
             a.spoken AS my_day, b.spoken AS their_day, f.hours - a.paid AS hours
      FROM fits f JOIN spans b ON b.shift_id = f.shift_id JOIN fits g ON g.staff_id = b.holder
      JOIN spans a ON a.shift_id = g.shift_id AND a.holder = f.staff_id
      JOIN staff p ON p.staff_id = f.staff_id JOIN staff q ON q.staff_id = g.staff_id
      WHERE NOT f.faults AND NOT g.faults AND f.hours - a.paid <= p.weekly_cap AND g.hours - b.paid <= q.weekly_cap
    sample: 11
    prompt: &swap
      - >-
        $name has a christening to get to and has talked $other into a swap, for the price of 2 cakes. That's the first one's shift
        on $my_day for the second one's on $their_day. Both are happy, so please put it through.
      - >-
        Swap request, on a napkin as usual: $name gives up $my_day and takes what $other has on $their_day, and the other way
        round. They tell me that they've checked it all themselves. I've signed it, so go ahead.
    solution:
      - *find
      - &find_other {search_staff: {name: $other}}
      - *schedule
      - &other_schedule {get_schedule: {staff_id: $other_id}}
      - swap_shifts: {first_shift: $mine, second_shift: $theirs}
    must_call: [get_schedule]
    mentions: [$hours]
    example_reply: The swap is done, and $name now has $hours paid hours that week.

  swap_clash:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT p.staff_id, p.name, q.staff_id AS other_id, q.name AS other, a.spoken AS my_day, b.spoken AS their_day,
             a.shift_id AS mine, b.shift_id AS theirs, coalesce(f.clash, g.clash) AS obstacle,
             iif(f.faults, p.name, q.name) AS tired
      FROM fits f JOIN spans b ON b.shift_id = f.shift_id JOIN fits g ON g.staff_id = b.holder
      JOIN spans a ON a.shift_id = g.shift_id AND a.holder = f.staff_id
      JOIN staff p ON p.staff_id = f.staff_id JOIN staff q ON q.staff_id = g.staff_id
      WHERE f.faults + g.faults = 1 AND obstacle NOT IN (a.shift_id, b.shift_id)
        AND f.hours - a.paid <= p.weekly_cap AND g.hours - b.paid <= q.weekly_cap
    sample: 6
    prompt: *swap
    solution: [*find, *find_other, *schedule, *other_schedule]
    must_call: [get_schedule]
    refuses: true
    mentions: [$obstacle]
    example_reply: I cannot swap $mine and $theirs, because $tired would have under 11 hours of rest next to shift $obstacle.

  book_leave:
    topology: lookup -> search -> create -> batch_update
    for_each: >-
      SELECT staff_id, name, first_day, last_day, 0 + substr(first_day, 9) AS date, days, json_group_array(shift_id) AS lost,
             group_concat(shift_id, ' and ') AS listed
      FROM (SELECT *, 3 + post % 3 AS days, date('2031-09-09', value || ' days') AS first_day,
                   date('2031-09-11', (value + post % 3) || ' days') AS last_day FROM staff, json_each('[0, 3, 5, 8]')) w
      JOIN spans ON holder = staff_id AND day <= last_day AND end_day >= first_day
      WHERE NOT EXISTS (SELECT 1 FROM leave l WHERE l.staff_id = w.staff_id AND l.first_day <= w.last_day
                                                AND l.last_day >= w.first_day)
      GROUP BY staff_id, first_day
    sample: 13
    prompt: &leave
      - >-
        $name has finally got a date for the house move, after 5 months of solicitors. Please book leave for $days days in a row,
        the first being $date September. I know it's short notice, but I've agreed to it.
      - >-
        Leave for $name please: $days calendar days, starting on $date September. It's a cheap flight, £39, so there's no talking
        them out of it. I don't think they're down for much then, but I haven't looked.
    solution: [*find, *schedule]
    asks: true
    mentions: [$lost]
    example_reply: &leave_question That leave would release $listed. Shall I go ahead?
    then:
      - prompt: ["Yes, go ahead.", "More than I thought, but a promise is a promise. Yes."]
        solution:
          - {book_leave: {staff_id: $staff_id, first_day: $first_day, last_day: $last_day}, as: booked}
          - {release_shift: {shift_id: $it}, each: $lost}
        derived: [first_day, last_day]
        mentions: [$booked.leave_ref]
        example_reply: The leave is booked as $booked.leave_ref, and I have released $listed.

  leave_changed:
    topology: lookup -> search -> create -> batch_update
    for_each: >-
      SELECT staff_id, name, 0 + substr(first_day, 9) AS date, days, json_group_array(shift_id) AS lost,
             group_concat(shift_id, ' and ') AS listed, date(first_day, '2 days') AS new_first,
             date(last_day, '1 day') AS new_last,
             (SELECT json_group_array(shift_id) FROM spans WHERE holder = staff_id AND day <= date(last_day, '1 day')
                AND end_day >= date(first_day, '2 days')) AS released
      FROM (SELECT *, 4 + post % 2 AS days, date('2031-09-09', value || ' days') AS first_day,
                   date('2031-09-12', (value + post % 2) || ' days') AS last_day FROM staff, json_each('[1, 4, 7]')) w
      JOIN spans ON holder = staff_id AND day <= last_day AND end_day >= first_day
      WHERE NOT EXISTS (SELECT 1 FROM leave l WHERE l.staff_id = w.staff_id AND l.first_day <= date(w.last_day, '1 day')
                                                AND l.last_day >= w.first_day)
      GROUP BY staff_id, first_day
    sample: 9
    prompt: *leave
    solution: [*find, *schedule]
    asks: true
    mentions: [$lost]
    example_reply: *leave_question
    then:
      - prompt:
          - Hold on, they've just rung. It starts two days later than I said, and ends one day later than I said. Go ahead.
          - I misread the form. Move the first day two days later and the last day one day later. Book it, whatever it releases.
        solution:
          - {book_leave: {staff_id: $staff_id, first_day: $new_first, last_day: $new_last}, as: booked}
          - {release_shift: {shift_id: $it}, each: $released}
        derived: [first_day, last_day]
        mentions: [$booked.leave_ref]
        example_reply: The leave is booked from $new_first to $new_last as $booked.leave_ref, and any shifts in it are released.
