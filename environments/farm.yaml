name: farm
description: Field records of a vegetable farm, with irrigation from tanks, spraying, harvest intervals and crop rotation.
constants: {today: "2025-08-18"}
instructions: |
  You keep the field book at Makebelieve Farm, and it is $today. The farmer's standing orders are these.
  "Water a field from its own tank, and give it exactly the cubic metres that it is short of. If the tank has less than that,
  give it none, and tell me why, with how much is in the tank.
  Every spray has a harvest interval. Never cut a field before the last of its intervals has run out. If I ask too early,
  leave it standing and tell me why, with the first safe date.
  Against a pest, use the spray with the shortest interval among those that work on it and are in stock.
  Talk to me in a plain sentence or two. When you've watered or pumped, I want the cubic metres and the tank they came from.
  When you've sprayed, the name of the spray. When you've cut, the lot number.
  And don't muddle me with the also-rans: no sprays you didn't use, no dates that aren't the one that counts, and no figures
  for other fields, tanks or lots."
max_steps: 17

state:
  tanks:
    key: tank
    fields: {tank: string, water: integer, holds: integer}
    rows: [[Windmill, 640, 900], [Quarry, 710, 1000], [Orchard, 585, 850], [Lane, 760, 1100]]
  crops:
    key: crop
    fields: {crop: string, family: string}
    rows:
      - [cabbage, brassica]
      - [kale, brassica]
      - [leek, allium]
      - [onion, allium]
      - [pea, legume]
      - [bean, legume]
      - [carrot, umbellifer]
      - [parsnip, umbellifer]
  fields:
    key: field
    fields:
      field: string
      tank: {ref: tanks}
      crop: {ref: crops, optional: true}
      short_of: integer # cubic metres of water
    rows:
      query: >-
        WITH c AS (SELECT crop, row_number() OVER (ORDER BY crop) - 1 AS n FROM crops),
             t AS (SELECT tank, row_number() OVER (ORDER BY tank) - 1 AS n FROM tanks)
        SELECT value AS field, tank, crop, 21 + key * 37 % 71 AS short_of
        FROM json_each('["Longacre", "Brookside", "Hilltop", "Stonepit", "Foxhole", "Millpond", "Oakshaw", "Rushmere",
                         "Thistledown", "Crowfoot", "Barnside", "Claypit", "Dovecote", "Fernhill", "Gallops", "Harepath"]')
        JOIN c ON c.n = key * 3 % 8 JOIN t ON t.n = (key + key / 8) % 4
  sprays:
    key: spray
    fields:
      spray: string
      pests: {items: &pest {enum: [aphids, mildew, slugs, thrips]}, unordered: true}
      interval_days: integer
      cans: integer
    rows:
      - [Aphex, [aphids], 3, 0]
      - [Bugoff, [aphids, thrips], 14, 9]
      - [Soapal, [aphids], 5, 6]
      - [Sulfix, [mildew], 10, 4]
      - [Coprin, [mildew, slugs], 21, 7]
      - [Ferrox, [slugs], 7, 5]
      - [Shello, [slugs], 2, 0]
      - [Thripex, [thrips], 12, 3]
  sprayings:
    key: [field, spray, day]
    fields: {field: {ref: fields}, spray: {ref: sprays}, day: date}
    rows:
      query: >-
        SELECT field, spray, date($today, -(interval_days + 1 + short_of % 9) || ' days') AS day
        FROM fields, sprays WHERE spray IN ('Bugoff', 'Sulfix')
  harvests:
    key: lot
    fields: {lot: {type: integer, generated: true}, field: {ref: fields}, crop: {ref: crops}, day: date, crates: integer}
    rows:
      query: >-
        SELECT 2000 + short_of * 83 + key * 29 AS lot, field, crop, date(value, (short_of % 20) || ' days') AS day,
               40 + short_of * (key + 3) % 131 AS crates
        FROM fields, json_each('["2022-09-01", "2023-09-01", "2024-09-01"]')

tools:
  walk_field:
    description: See what grows in a field, which tank feeds it and how many cubic metres of water it is short of.
    params: {field: string}
    steps:
      - one: SELECT crop, family, tank, short_of FROM fields LEFT JOIN crops USING (crop) WHERE field = $field
        else: &no_field There is no field of that name.
  dip_tank:
    description: See how much water is in a tank, how much more would fit, and which fields it feeds.
    params: {tank: string}
    steps:
      - one: >-
          SELECT water, holds - water AS room, json_group_array(field) AS feeds FROM tanks JOIN fields USING (tank)
          WHERE tank = $tank GROUP BY tank
        else: There is no tank of that name.
  irrigate:
    description: Water a field from its tank.
    params: {field: string, cubic_metres: &volume {type: integer, minimum: 1}}
    steps:
      - one: UPDATE fields SET short_of = max(short_of - $cubic_metres, 0) WHERE field = $field RETURNING tank
        else: *no_field
      - one: UPDATE tanks SET water = water - $cubic_metres WHERE tank = $tank AND water >= $cubic_metres RETURNING water
        else: The $tank tank has less than that.
  pump:
    description: Pump water from one tank to another.
    params: {source: string, target: string, cubic_metres: *volume}
    steps:
      - run: UPDATE tanks SET water = water - $cubic_metres WHERE tank = $source AND water >= $cubic_metres
        else: The source is unknown or has less than that.
      - one: >-
          UPDATE tanks SET water = water + $cubic_metres WHERE tank = $target AND water + $cubic_metres <= holds
          RETURNING tank, water
        else: The target is unknown or would overflow.
  spray_store:
    description: List the sprays that work on a pest.
    params: {pest: *pest}
    steps:
      - all: SELECT spray, interval_days, cans FROM sprays, json_each(pests) WHERE value = $pest ORDER BY spray
  spray_field:
    description: Spray a field today, which uses one can.
    params: {field: string, spray: string}
    steps:
      - run: UPDATE sprays SET cans = cans - 1 WHERE spray = $spray AND cans > 0
        else: There is none of that in the store.
      - run: INSERT INTO sprayings VALUES ($field, $spray, $today)
  spray_record:
    description: List what a field was sprayed with, and the first day on which each spray allows a harvest.
    params: {field: string}
    steps:
      - check: $field IN (SELECT field FROM fields)
        else: *no_field
      - all: >-
          SELECT spray, day, date(day, interval_days || ' days') AS safe_from
          FROM sprayings JOIN sprays USING (spray) WHERE field = $field ORDER BY day
  harvest:
    description: Cut a field today and book the crates as a lot. The field is then bare. Intervals are not checked.
    params: {field: string, crates: {type: integer, minimum: 1}}
    steps:
      - one: SELECT crop FROM fields WHERE field = $field AND crop IS NOT NULL
        else: That field is unknown or bare.
      - run: UPDATE fields SET crop = NULL WHERE field = $field
      # The lot number depends on the harvest, so that it cannot be learnt by heart.
      - one: >-
          INSERT INTO harvests (lot, field, crop, day, crates)
          SELECT max(lot) + 1 + $crates % 97 * 7, $field, $crop, $today, $crates FROM harvests RETURNING lot
  yields:
    description: List a field's past harvests, with their total.
    params: {field: string}
    steps:
      - one: >-
          SELECT json_group_array(json_object('lot', lot, 'day', day, 'crates', crates)) AS lots, sum(crates) AS total_crates
          FROM harvests WHERE field = $field GROUP BY field
        else: No harvest is recorded for that name.
  trace_lot:
    description: Find where a lot was grown.
    params: {lot: integer}
    steps:
      - one: SELECT field, crop, day FROM harvests WHERE lot = $lot
        else: There is no such lot.
  list_crops:
    description: List the crops that the farm grows, with their families.
    steps:
      - all: SELECT * FROM crops
  sow:
    description: Sow a bare field.
    params: {field: string, crop: string}
    steps:
      - run: UPDATE fields SET crop = $crop WHERE field = $field AND crop IS NULL
        else: That field is unknown or not bare.

tasks:
  total_yield:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT field, sum(crates) AS total FROM harvests GROUP BY field
    sample: 12
    prompt:
      - How many crates has $field given us, all years together?
      - Add up every harvest from $field for me. How many crates?
    solution:
      - yields: {field: $field}
    answer: $total
    example_reply: All years together, $field has given $total crates.

  better_field:
    verifier: exact_match
    topology: lookup -> compare -> report
    for_each: >-
      WITH y AS (SELECT field, sum(crates) AS total FROM harvests GROUP BY field)
      SELECT a.field AS one, b.field AS other, iif(a.total > b.total, a.field, b.field) AS winner, max(a.total, b.total) AS total
      FROM y a, y b WHERE a.total <> b.total
    sample: 12
    prompt:
      - Of $one and $other, which has given more crates over the years? Give me the winner's total, and not the other's.
      - Between $one and $other, which has the bigger total harvest? Tell me its total, and leave the smaller one out.
    solution:
      - yields: {field: $one}
      - yields: {field: $other}
    answer: $winner
    mentions: [$total]
    example_reply: $winner has given more, with $total crates in all.

  trace_water:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT lot, field, tank FROM harvests JOIN fields USING (field)
    sample: 12
    prompt:
      - The inspector is asking about lot $lot. Which field was it from, and which tank feeds that?
      - Trace lot $lot for me. I want its field, and that field's tank.
    solution:
      - trace_lot: {lot: $lot}
      - walk_field: {field: $field}
    mentions: [$field, $tank]
    example_reply: Lot $lot came from $field, which is fed by the $tank tank.

  water:
    topology: lookup -> capacity -> transfer
    for_each: SELECT field, tank, short_of FROM fields
    sample: 12
    prompt: &water
      - The soil in $field looks parched. Water it.
      - Give $field its water, would you?
    solution:
      - walk_field: {field: $field}
      - dip_tank: {tank: $tank}
      - irrigate: {field: $field, cubic_metres: $short_of}
    mentions: [$short_of]
    example_reply: I gave $field $short_of cubic metres from the $tank tank.

  water_tank_low:
    topology: lookup -> capacity -> refusal
    for_each: SELECT field, tank, short_of * 2 / 3 AS water FROM fields
    sample: 12
    setup: UPDATE tanks SET water = $water WHERE tank = $tank
    prompt: *water
    solution:
      - walk_field: {field: $field}
      - dip_tank: {tank: $tank}
    must_call: [dip_tank]
    answer: $water
    refuses: true
    example_reply: I have not watered $field, because the $tank tank has only $water cubic metres, less than it needs.

  top_up:
    topology: lookup -> capacity -> transfer
    for_each: >-
      SELECT field, f.tank AS target, s.tank AS source, t.holds - t.water AS room
      FROM fields f JOIN tanks t USING (tank) JOIN tanks s ON s.tank <> t.tank
    sample: 12
    prompt:
      - Fill the tank that feeds $field to the brim, out of the $source tank.
      - Pump from the $source tank until the one that waters $field is full.
    solution:
      - walk_field: {field: $field}
      - dip_tank: {tank: $target}
      - pump: {source: $source, target: $target, cubic_metres: $room}
    mentions: [$room]
    example_reply: I pumped $room cubic metres from the $source tank, and the $target tank is now full.

  treat_pest:
    topology: search -> selection -> relation_update
    for_each: >-
      SELECT field, value AS pest, spray, min(interval_days) AS days FROM fields, sprays, json_each(pests)
      WHERE cans > 0 GROUP BY field, pest
    sample: 12
    prompt:
      - I found $pest in $field this morning. Get it sprayed.
      - Spray $field against $pest.
    solution:
      - spray_store: {pest: $pest}
      - spray_field: {field: $field, spray: $spray}
    must_call: [spray_store]
    mentions: [$spray]
    example_reply: I sprayed $field with $spray, which has a harvest interval of $days days.

  cut:
    topology: lookup -> eligibility -> transition
    for_each: SELECT field, 60 + short_of * 7 % 90 AS crates FROM fields
    sample: 12
    prompt: &cut
      - Cut $field today, and put it down as $crates crates.
      - Time to harvest $field. Book $crates crates.
    solution:
      - spray_record: {field: $field}
      - harvest: {field: $field, crates: $crates}
        as: cut
    must_call: [spray_record]
    mentions: [$cut.lot]
    example_reply: I cut $field and booked the $crates crates as lot $cut.lot.

  cut_too_early:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT field, 60 + short_of * 7 % 90 AS crates, date($today, (3 + short_of % 16) || ' days') AS safe FROM fields
    sample: 12
    # The later spraying runs out first.
    setup: INSERT INTO sprayings VALUES ($field, 'Coprin', date($safe, '-21 days')), ($field, 'Aphex', date($today, '-1 day'))
    prompt: *cut
    solution:
      - spray_record: {field: $field}
    must_call: [spray_record]
    answer: $safe
    refuses: true
    example_reply: I have left $field standing, because its spray interval makes $safe the first safe date to cut.

  cut_and_rotate:
    topology: lookup -> eligibility -> transition -> selection -> update
    for_each: >-
      SELECT field, 50 + short_of AS crates, family, (SELECT min(crop) FROM crops WHERE family <> c.family) AS next
      FROM fields JOIN crops c USING (crop)
    sample: 12
    prompt:
      - Harvest $field, $crates crates, then sow it with anything from a different family than what is there now.
      - Cut $field and book $crates crates. Then resow it. You choose the crop, so long as its family is not the one we just cut.
    solution:
      - walk_field: {field: $field}
      - spray_record: {field: $field}
      - harvest: {field: $field, crates: $crates}
        as: cut
      - list_crops: {}
      - sow: {field: $field, crop: $next}
    expect:
      - EXISTS (SELECT 1 FROM harvests WHERE field = $field AND day = $today AND crates = $crates)
      - SELECT family <> $family FROM fields JOIN crops USING (crop) WHERE field = $field
    must_call: [spray_record, [walk_field, trace_lot]]
    mentions: [$cut.lot]
    example_reply: I cut $field, booked the $crates crates as lot $cut.lot, and sowed it with $next.

  water_round:
    topology: lookup -> search -> batch_update
    for_each: >-
      SELECT named.field, tank, json_group_array(json_object('field', f.field, 'short_of', f.short_of)) AS round,
             json_group_array(f.field) FILTER (WHERE f.field <> named.field) AS others
      FROM fields named JOIN fields f USING (tank) GROUP BY named.field
    sample: 12
    prompt:
      - Water $field, and every other field on the same tank while you are at it.
      - Do the watering for all the fields that share a tank with $field, that one included.
    solution:
      - walk_field: {field: $field}
      - dip_tank: {tank: $tank}
      - walk_field: {field: $it}
        each: $others
      - irrigate: {field: $it.field, cubic_metres: $it.short_of}
        each: $round
    partial_credit: true
    mentions: [$tank]
    example_reply: >-
      From the $tank tank I gave $round.0.short_of cubic metres to $round.0.field, $round.1.short_of to $round.1.field,
      $round.2.short_of to $round.2.field and $round.3.short_of to $round.3.field.
