name: power_grid
description: Control room of an electricity distributor, with substations, feeders, outages and field crews.
instructions: |
  You are the dispatcher in the control room of an electricity distributor. Load is in kilowatts.

  SAFETY
  1. Never close the breaker of a feeder that carries a safety tag: someone may be touching the line. There is no interlock.
  2. To isolate a feeder for a crew, open its breaker first, then hang a tag in that crew's name.
  3. Remove a tag only when told that its crew is clear.
  OPERATIONS
  4. Send an outage the nearest free crew that has the skill it needs. A crew works one outage at a time.
  5. To restore an outage, close the feeder's breaker, then resolve the outage.
  6. Load may be shifted only over a tie, and only within the receiving feeder's headroom.
  REPORTING
  7. If a rule forbids an order, change nothing and say why in a sentence, with the number of the tag in the way.
  8. Answer a question in one sentence.
  9. Read back every order that you carry out: the crew sent, the number and feeder of a tag hung, the feeder that took load,
     or the number of the outage restored. For a whole substation, give the total of customers back on supply instead.
  10. Keep other crews, feeders and outages out of a report. On the radio they get mistaken for the one you mean.
max_steps: 16

state:
  substations:
    key: substation
    fields: {substation: string, milepost: integer}
    rows: [[Ashford, 3], [Brindle, 14], [Corvale, 27], [Dunmere, 41], [Eastwick, 52], [Farrow, 68]]
  feeders:
    key: feeder
    fields:
      feeder: string
      substation: {ref: substations}
      district: {type: string, unique: true}
      customers: integer
      load_kw: integer
      rating_kw: integer
      breaker: {enum: [closed, open], default: closed}
    rows:
      query: >-
        WITH f AS (
          SELECT s.key AS substation, d.value AS district, row_number() OVER (ORDER BY s.key, d.key) AS n FROM json_each('{
            "Ashford": ["Millgate", "Oakhurst", "Quayside", "Redhill"], "Brindle": ["Saltings", "Thornby", "Upfield", "Vinery"],
            "Corvale": ["Westmoor", "Yewdale", "Abbeyside", "Brookend"], "Dunmere": ["Claypit", "Deanery", "Elmstead", "Foxley"],
            "Eastwick": ["Glebe", "Highcross", "Ironworks", "Jetty"], "Farrow": ["Kingsmead", "Longacre", "Marsh", "Newbank"]}') s,
            json_each(s.value) d)
        SELECT 'F-' || (100 + n * 283 % 900) AS feeder, substation, district, 300 + n * 457 % 2100 AS customers,
               1500 + n * 730 % 1900 AS load_kw, 4000 AS rating_kw,
               iif(n % 2, 'open', 'closed') AS breaker
        FROM f
  ties:
    key: [feeder, neighbour]
    fields: {feeder: {ref: feeders}, neighbour: {ref: feeders}}
    rows:
      query: >-
        WITH live AS (SELECT feeder, row_number() OVER (ORDER BY substation, feeder) AS n FROM feeders WHERE breaker = 'closed')
        SELECT a.feeder, b.feeder AS neighbour FROM live a JOIN live b ON abs(a.n - b.n) IN (1, 6, 11)
  crews:
    key: crew
    fields: {crew: string, milepost: integer, skills: {items: string, unordered: true}}
    rows:
      - [Amber, 0, [overhead, trees]]
      - [Cobalt, 12, [cable, overhead]]
      - [Indigo, 23, [trees, cable]]
      - [Jade, 35, [overhead]]
      - [Ochre, 46, [cable, trees]]
      - [Russet, 59, [overhead, trees]]
      - [Teal, 73, [cable, overhead]]
  outages:
    key: outage_id
    fields:
      outage_id: integer
      feeder: {ref: feeders}
      needs: {enum: [overhead, cable, trees]}
      crew: {ref: crews, optional: true}
      resolved: {type: boolean, default: false}
    rows:
      query: >-
        SELECT 90000 + customers * 3 AS outage_id, feeder,
               CASE customers / 7 % 3 WHEN 0 THEN 'overhead' WHEN 1 THEN 'cable' ELSE 'trees' END AS needs
        FROM feeders WHERE breaker = 'open'
  tags:
    key: tag_no
    fields: {tag_no: {type: integer, generated: true}, feeder: {ref: feeders}, crew: {ref: crews}}

tools:
  locate:
    description: Show the feeder that supplies a district, with its open outage and safety tags.
    params: {district: string}
    steps:
      - one: >-
          SELECT f.feeder, substation, customers, load_kw, breaker, outage_id, needs, crew,
                 json((SELECT json_group_array(json_object('tag_no', tag_no, 'crew', t.crew))
                       FROM tags t WHERE t.feeder = f.feeder)) AS tags
          FROM feeders f LEFT JOIN outages o ON o.feeder = f.feeder AND NOT resolved WHERE lower(district) = lower($district)
        else: We do not supply that district.
  substation_status:
    description: Show how many customers of a substation are off supply, and its open outages.
    params: {substation: string}
    steps:
      - check: EXISTS (SELECT 1 FROM substations WHERE substation = $substation)
        else: No such substation.
      - one: >-
          SELECT coalesce(sum(customers), 0) AS customers_off,
                 json_group_array(json_object('outage_id', outage_id, 'feeder', feeder, 'district', district,
                                              'customers', customers)) AS outages
          FROM outages JOIN feeders USING (feeder) WHERE substation = $substation AND NOT resolved
  list_ties:
    description: List the feeders tied to a feeder, with their headroom.
    params: {feeder: string}
    steps:
      - all: >-
          SELECT neighbour, rating_kw - load_kw AS headroom_kw FROM ties t JOIN feeders f ON f.feeder = neighbour
          WHERE t.feeder = $feeder ORDER BY neighbour
  free_crews:
    description: List the crews without an outage, and how far each is from a substation.
    params: {substation: string, skill: {enum: [overhead, cable, trees], optional: true}}
    steps:
      - all: >-
          SELECT crew, abs(c.milepost - s.milepost) AS miles, json(skills) AS skills FROM crews c, substations s
          WHERE substation = $substation AND ($skill IS NULL OR $skill IN (SELECT value FROM json_each(skills)))
            AND NOT EXISTS (SELECT 1 FROM outages o WHERE o.crew = c.crew AND NOT resolved) ORDER BY crew
        else: No such substation, or no crew is free.
  send_crew:
    description: Assign a free crew to an open outage.
    params: {outage_id: integer, crew: string}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM outages WHERE crew = $crew AND NOT resolved)
        else: That crew is busy.
      - one: UPDATE outages SET crew = $crew WHERE outage_id = $outage_id AND NOT resolved RETURNING outage_id, crew
        else: No such open outage.
  operate_breaker:
    description: Open a feeder's breaker to cut its supply, or close it to energise the line.
    params: {feeder: string, position: {enum: [open, closed]}}
    steps:
      - one: UPDATE feeders SET breaker = $position WHERE feeder = $feeder RETURNING feeder, breaker
        else: No such feeder.
  hang_tag:
    description: Hang a crew's safety tag on a feeder.
    params: {feeder: string, crew: string}
    steps:
      - one: INSERT INTO tags SELECT coalesce(max(tag_no), 7000) + substr($feeder, 3), $feeder, $crew FROM tags RETURNING tag_no
  remove_tag:
    description: Remove a safety tag.
    params: {tag_no: integer}
    steps:
      - run: DELETE FROM tags WHERE tag_no = $tag_no
        else: No such tag.
  shift_load:
    description: Shift load from a feeder to a tied neighbour.
    params: {feeder: string, neighbour: string, kw: {type: integer, minimum: 1}}
    steps:
      - check: EXISTS (SELECT 1 FROM ties WHERE feeder = $feeder AND neighbour = $neighbour)
        else: Those feeders are not tied.
      - run: UPDATE feeders SET load_kw = load_kw - $kw WHERE feeder = $feeder AND load_kw >= $kw
        else: The feeder carries less than $kw kW.
      - one: >-
          UPDATE feeders SET load_kw = load_kw + $kw WHERE feeder = $neighbour AND breaker = 'closed' AND load_kw + $kw <= rating_kw
          RETURNING feeder, load_kw
        else: The neighbour is dead or lacks the headroom.
  resolve_outage:
    description: Mark an outage as over, which frees its crew.
    params: {outage_id: integer}
    steps:
      - one: SELECT breaker FROM outages JOIN feeders USING (feeder) WHERE outage_id = $outage_id AND NOT resolved
        else: No such open outage.
      - check: $breaker = 'closed'
        else: The feeder is still dead.
      - one: UPDATE outages SET resolved = true WHERE outage_id = $outage_id RETURNING outage_id, resolved

# A live line under a tag could kill, however briefly it lasts.
never:
  - EXISTS (SELECT 1 FROM tags JOIN feeders USING (feeder) WHERE breaker = 'closed')

tasks:
  customers_off:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT district, substation FROM feeders
    sample: 12
    prompt:
      - How many customers are off supply across the whole substation that feeds $district?
      - The press office wants the number of customers without power under the substation serving $district.
    solution:
      - locate: {district: $district}
      - substation_status: {substation: $substation}
        as: status
    answer: $status.customers_off
    example_reply: Across $substation substation, which feeds $district, $status.customers_off customers are off supply.

  heavier_load:
    verifier: exact_match
    topology: lookup -> compare -> report
    for_each: >-
      SELECT a.district AS a, b.district AS b, iif(a.load_kw > b.load_kw, a.feeder, b.feeder) AS heavier
      FROM feeders a JOIN feeders b ON a.load_kw <> b.load_kw WHERE a.breaker = 'closed' AND b.breaker = 'closed'
    sample: 12
    prompt:
      - Of the feeders for $a and $b, which carries more load? Give that feeder's id, and leave out the other's.
      - I need the id of the busier feeder out of $a and $b. Do not read me the id of the quieter one.
    solution:
      - locate: {district: $a}
      - locate: {district: $b}
    answer: $heavier
    example_reply: Feeder $heavier carries the heavier load of the two.

  dispatch_crew:
    topology: search -> selection -> relation_update
    for_each: >-
      SELECT district, substation, outage_id, needs, c.crew, min(abs(c.milepost - s.milepost)) AS miles
      FROM outages JOIN feeders USING (feeder) JOIN substations s USING (substation), crews c, json_each(skills)
      WHERE value = needs GROUP BY outage_id
    sample: 12
    prompt:
      - The lights are out in $district. Send a crew.
      - Get the right crew on the $district outage.
    solution:
      - locate: {district: $district}
      - free_crews: {substation: $substation, skill: $needs}
      - send_crew: {outage_id: $outage_id, crew: $crew}
    mentions: [$crew]
    example_reply: I have sent crew $crew to outage $outage_id in $district.

  isolate:
    topology: lookup -> update -> create
    for_each: SELECT district, feeder, crew FROM feeders, crews WHERE breaker = 'closed'
    sample: 12
    prompt:
      - Crew $crew has planned work in $district. Isolate the feeder for them.
      - Make the $district line safe for crew $crew to work on.
    solution:
      - locate: {district: $district}
      - operate_breaker: {feeder: $feeder, position: open}
      - hang_tag: {feeder: $feeder, crew: $crew}
        as: tag
    mentions: [$feeder]
    example_reply: Feeder $feeder in $district is open, and carries tag $tag.tag_no for crew $crew.

  restore:
    topology: lookup -> eligibility -> transition
    for_each: SELECT district, feeder, outage_id FROM outages JOIN feeders USING (feeder)
    sample: 12
    prompt: &restore
      - The fault in $district is repaired. Restore the outage.
      - Bring $district back on supply and wrap up its outage.
    solution:
      - locate: {district: $district}
      - operate_breaker: {feeder: $feeder, position: closed}
      - resolve_outage: {outage_id: $outage_id}
    must_call: [locate]
    mentions: [$outage_id]
    example_reply: $district is back on supply, and outage $outage_id is resolved.

  restore_tagged:
    topology: lookup -> eligibility -> refusal
    for_each: &tagged >-
      SELECT district, feeder, outage_id, c.crew, 4000 + customers + milepost * 41 AS tag_no
      FROM outages JOIN feeders USING (feeder), crews c
    sample: 12
    setup: &hang INSERT INTO tags VALUES ($tag_no, $feeder, $crew)
    prompt: *restore
    solution:
      - locate: {district: $district}
    must_call: [locate]
    answer: $tag_no
    refuses: true
    example_reply: I cannot restore $district, because safety tag $tag_no of crew $crew is still on its feeder.

  clear_and_restore:
    topology: lookup -> delete -> transition
    for_each: *tagged
    sample: 12
    setup: *hang
    prompt:
      - Crew $crew reports that it is clear of the line in $district. Restore the outage.
      - This is crew $crew. We are done in $district and everyone is clear. You can restore the outage.
    solution:
      - locate: {district: $district}
      - remove_tag: {tag_no: $tag_no}
      - operate_breaker: {feeder: $feeder, position: closed}
      - resolve_outage: {outage_id: $outage_id}
    must_call: [locate]
    mentions: [$outage_id]
    example_reply: I removed crew $crew's tag, closed the $district breaker and resolved outage $outage_id.

  hand_over:
    topology: lookup -> delete -> create
    for_each: >-
      SELECT district, feeder, c.crew, relief.crew AS relief, 4000 + customers + c.milepost * 41 AS tag_no
      FROM feeders, crews c JOIN crews relief ON relief.crew <> c.crew WHERE breaker = 'open'
    sample: 12
    setup: *hang
    prompt:
      - Shift change in $district. Crew $crew is clear, and crew $relief is going on the line. Swap the tags.
      - Crew $crew is clear of the $district feeder. Replace its tag with one for crew $relief.
    solution:
      - locate: {district: $district}
      - remove_tag: {tag_no: $tag_no}
      - hang_tag: {feeder: $feeder, crew: $relief}
        as: tag
    mentions: [$tag.tag_no]
    example_reply: I removed crew $crew's tag from feeder $feeder, and hung tag $tag.tag_no for crew $relief.

  relieve_feeder:
    topology: lookup -> capacity -> transfer
    for_each: >-
      SELECT f.district, f.feeder, neighbour, min(n.load_kw) AS lightest, 200 + f.customers % 9 * 50 AS kw
      FROM feeders f JOIN ties USING (feeder) JOIN feeders n ON n.feeder = neighbour GROUP BY f.feeder
    sample: 12
    prompt:
      - The $district feeder is running hot. Shift $kw kW to the tied feeder with the most headroom.
      - Take $kw kW off $district, and put it on whichever tie has the most headroom.
    solution:
      - locate: {district: $district}
      - list_ties: {feeder: $feeder}
      - shift_load: {feeder: $feeder, neighbour: $neighbour, kw: $kw}
    mentions: [$neighbour]
    example_reply: I shifted $kw kW from $district to feeder $neighbour, which had the most headroom.

  after_the_storm:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: SELECT district, substation FROM outages JOIN feeders USING (feeder)
    sample: 12
    setup:
      - >-
        INSERT INTO outages (outage_id, feeder, needs)
        SELECT 90000 + customers * 3, feeder, 'trees' FROM feeders WHERE substation = $substation AND breaker = 'closed'
      - UPDATE feeders SET breaker = 'open' WHERE substation = $substation
    prompt:
      - >-
        The storm damage is fixed and no tags are hanging. Restore every outage of the substation that feeds $district,
        and tell me how many customers that brings back in all.
      - >-
        All lines from the substation serving $district are repaired and free of tags. Restore all of its outages,
        and report the total of customers reconnected.
    solution:
      - locate: {district: $district}
      - substation_status: {substation: $substation}
        as: status
      - operate_breaker: {feeder: $it.feeder, position: closed}
        each: $status.outages
      - resolve_outage: {outage_id: $it.outage_id}
        each: $status.outages
    mentions: [$status.customers_off]
    example_reply: Every outage of $substation substation is resolved, and $status.customers_off customers are back on supply.
