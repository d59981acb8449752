name: museum
description: Registrar's office of a museum, with the collection, its rooms, outgoing loans and conservation.
instructions: |
  You assist the registrar of a museum. Objects are known by accession number, and enquirers usually give only a title.

  The collections policy has three clauses.
  Display: an object may hang only in a gallery whose light level, in lux, is no higher than the object tolerates.
  Loans: an object with an open conservation treatment may not be lent. An object that is lent goes to the room "Transit".
  Conservation: an object goes to the "Studio" when a treatment is opened, and to the "Vault" when it is finished. Its problem
  is recorded in the words in which it was reported.

  Where the policy forbids a request, alter nothing, and explain in a courteous sentence, citing the lux that the object
  tolerates, or the number of the open treatment. Answer an enquiry likewise in a sentence. In confirming your work, cite the
  accession number of each object that you move or lend, the room to which it has gone, and the number of any treatment that you
  open or finish. Refrain from citing other objects, treatments or couriers, or galleries that you did not choose.
max_steps: 15

state:
  rooms:
    key: room
    fields: {room: string, gallery: boolean, lux: integer}
    rows:
      - [Atrium, true, 300]
      - [Cloister, true, 220]
      - [Rotunda, true, 180]
      - [Loggia, true, 140]
      - [Cabinet, true, 90]
      - [Crypt, true, 40]
      - [Vault, false, 0]
      - [Studio, false, 0]
      - [Transit, false, 0]
  objects:
    key: accession
    fields:
      accession: string
      title: {type: string, unique: true}
      maker: string
      max_lux: integer
      insured_for: integer
      room: {ref: rooms}
    rows:
      - [M-1904, Harbour at Dusk, Anon Fictor, 150, 42000, Loggia]
      - [M-7731, Two Herons, Anon Fictor, 55, 8500, Crypt]
      - [M-2268, The Salt Road, Anon Fictor, 200, 61000, Vault]
      - [M-5093, Girl with Quince, Bea Figment, 160, 97000, Loggia]
      - [M-8412, Winter Orchard, Bea Figment, 110, 23500, Vault]
      - [M-3657, Study of Hands, Bea Figment, 50, 6400, Vault]
      - [M-6120, Tidal Map, Cy Notional, 65, 12800, Crypt]
      - [M-9385, Red Viaduct, Cy Notional, 240, 54000, Rotunda]
      - [M-4546, Night Ferry, Cy Notional, 190, 38200, Vault]
      - [M-1179, Wedding Shawl, Di Pretend, 45, 15600, Vault]
      - [M-7804, Moth Tapestry, Di Pretend, 75, 71500, Vault]
      - [M-2931, Indigo Banner, Di Pretend, 100, 9900, Cabinet]
      - [M-5768, Bronze Hare, Ed Imagin, 900, 33000, Atrium]
      - [M-8053, Painted Chest, Ed Imagin, 210, 18700, Rotunda]
      - [M-3322, Lacquer Screen, Ed Imagin, 120, 84000, Vault]
      - [M-6697, Glass Comet, Flo Fable, 800, 27400, Atrium]
      - [M-9940, Paper Garden, Flo Fable, 60, 4300, Vault]
      - [M-4215, Amber Clock, Flo Fable, 170, 46800, Cabinet]
  borrowers:
    key: code
    fields: {code: string, name: {type: string, unique: true}, courier: string}
    rows:
      - [B-418, Nowhere Institute, vans@nowhere.example.org]
      - [B-772, Gallery of Samples, art@samples.example.org]
      - [B-135, Museum of Mockups, crates@mockups.example.org]
      - [B-906, Dummy Foundation, loans@dummy.example.org]
      - [B-583, Placeholder Hall, desk@placeholder.example.org]
  loans:
    key: accession
    fields: {accession: {ref: objects}, borrower: {ref: borrowers}, until: date}
  treatments:
    key: treatment
    fields:
      treatment: {type: integer, generated: true}
      accession: {ref: objects}
      problem: {type: string, compare: words}
      conservator: {enum: [Ames, Birch, Cole], optional: true}
      open: {type: boolean, default: true}
    rows:
      query: >-
        SELECT 20000 + substr(accession, 3) * 3 AS treatment, accession, 'Surface dirt' AS problem, 'Ames' AS conservator,
               FALSE AS open
        FROM objects

tools:
  catalogue:
    description: Search the catalogue by exact title, maker or room. Give at least one.
    params:
      title: {type: string, optional: true}
      maker: {type: string, optional: true}
      room: {type: string, optional: true}
    steps:
      - check: coalesce($title, $maker, $room) IS NOT NULL
        else: Give a title, a maker or a room.
      - all: >-
          SELECT * FROM objects
          WHERE lower(title) = lower(coalesce($title, title)) AND lower(maker) = lower(coalesce($maker, maker))
            AND lower(room) = lower(coalesce($room, room))
  valuation:
    description: Total the insured values of some objects.
    params: {accessions: {type: array, items: {type: string}, minItems: 1}}
    steps:
      - one: >-
          SELECT count(*) AS objects, sum(insured_for) AS total FROM objects
          WHERE accession IN (SELECT value FROM json_each($accessions))
  list_galleries:
    description: List the galleries with their light levels.
    steps:
      - all: SELECT room, lux FROM rooms WHERE gallery ORDER BY room
  relocate:
    description: Record an object's move to another room. Light levels are not checked.
    params: {accession: string, room: string}
    steps:
      - run: UPDATE objects SET room = $room WHERE accession = $accession
        else: No object has that accession number.
  list_borrowers:
    description: List the institutions that may borrow.
    steps:
      - all: SELECT * FROM borrowers
  get_loan:
    description: Show the loan of an object.
    params: {accession: string}
    steps:
      - one: SELECT borrower, until FROM loans WHERE accession = $accession
        else: That object is not on loan.
  write_loan:
    description: Record a loan, or amend the one that the object has. It neither moves the object nor looks at treatments.
    params: {accession: string, borrower: {type: string, description: The borrower's code.}, until: {type: string, format: date}}
    steps:
      - run: >-
          INSERT INTO loans VALUES ($accession, $borrower, $until)
          ON CONFLICT (accession) DO UPDATE SET borrower = $borrower, until = $until
  end_loan:
    description: Strike out the loan of an object that has come back. It does not move the object.
    params: {accession: string}
    steps:
      - run: DELETE FROM loans WHERE accession = $accession
        else: That object is not on loan.
  conservation_file:
    description: List an object's treatments, past and open.
    params: {accession: string}
    steps:
      - all: SELECT treatment, problem, conservator, open FROM treatments WHERE accession = $accession
  open_treatment:
    description: Open a treatment, which has no conservator yet.
    params: {accession: string, problem: string}
    steps:
      - one: INSERT INTO treatments (accession, problem) VALUES ($accession, $problem) RETURNING treatment
  update_treatment:
    description: Give an open treatment a conservator, or finish it by setting open to false.
    params: {treatment: integer, conservator: {enum: [Ames, Birch, Cole], optional: true}, open: {type: boolean, default: true}}
    steps:
      - run: >-
          UPDATE treatments SET conservator = coalesce($conservator, conservator), open = $open
          WHERE treatment = $treatment AND open
        else: No open treatment has that number.

tasks:
  dearest:
    verifier: exact_match
    topology: search -> selection -> report
    for_each: >-
      SELECT maker, 'highest' AS extreme, accession, max(insured_for) AS value FROM objects GROUP BY maker
      UNION ALL SELECT maker, 'lowest', accession, min(insured_for) FROM objects GROUP BY maker
    sample: 12
    prompt:
      - Which work by "$maker" has the $extreme insured value? Its accession number, please.
      - Kindly give the accession number of the "$maker" piece whose insured value is $extreme.
    solution:
      - catalogue: {maker: $maker}
    answer: $accession
    example_reply: The work by $maker with the $extreme insured value is $accession.

  insure_together:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: >-
      SELECT a.title AS first, b.title AS second, a.accession AS one, b.accession AS other, a.insured_for + b.insured_for AS total
      FROM objects a JOIN objects b ON a.maker < b.maker
    sample: 12
    prompt:
      - What is the combined insured value of "$first" and "$second"?
      - The underwriter asks for one figure that covers both "$first" and "$second". What do their insured values come to?
    solution:
      - catalogue: {title: $first}
      - catalogue: {title: $second}
      - valuation: {accessions: [$one, $other]}
    answer: $total
    example_reply: Together, "$first" and "$second" are insured for $total.

  whom_to_write:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: &lent >-
      SELECT accession, title, code, name, courier, date('2026-01-15', (substr(accession, 3) % 200) || ' days') AS until
      FROM objects, borrowers
    sample: 12
    setup: &lend_out
      - INSERT INTO loans VALUES ($accession, $code, $until)
      - UPDATE objects SET room = 'Transit' WHERE accession = $accession
    prompt:
      - I must arrange the return of "$title". What is the courier address of the institution that has it?
      - To which courier email should I write about the loan of "$title"?
    solution:
      - catalogue: {title: $title}
      - get_loan: {accession: $accession}
      - list_borrowers: {}
    answer: $courier
    example_reply: >-
      "$title" is with the $name, whose courier address is $courier.

  hang:
    topology: lookup -> eligibility -> transition
    for_each: SELECT accession, title, r.room FROM objects o, rooms r WHERE gallery AND lux <= max_lux AND r.room <> o.room
    sample: 12
    prompt: &hang
      - The curator would like "$title" shown in the $room. Please record the move.
      - Please have "$title" moved to the $room.
    solution:
      - catalogue: {title: $title}
      - list_galleries: {}
      - relocate: {accession: $accession, room: $room}
    must_call: [catalogue, list_galleries]
    mentions: [$accession]
    example_reply: I have recorded the move of "$title" ($accession) to the $room.

  hang_too_bright:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT title, max_lux, r.room FROM objects, rooms r WHERE lux > max_lux
    sample: 12
    prompt: *hang
    solution:
      - catalogue: {title: $title}
      - list_galleries: {}
    must_call: [catalogue, list_galleries]
    answer: $max_lux
    refuses: true
    example_reply: I regret that "$title" cannot hang in the $room, as it tolerates only $max_lux lux.

  lend:
    topology: lookup -> eligibility -> relation_update -> transition
    for_each: *lent
    sample: 12
    prompt: &lend
      - We have a request from "$name" to borrow "$title" until $until. Please arrange it.
      - Lend "$title" to "$name", to be returned on $until.
    solution:
      - catalogue: {title: $title}
      - conservation_file: {accession: $accession}
      - list_borrowers: {}
      - write_loan: {accession: $accession, borrower: $code, until: $until}
      - relocate: {accession: $accession, room: Transit}
    must_call: [conservation_file]
    mentions: [$accession]
    example_reply: >-
      "$title" ($accession) is lent to the $name until $until, and has gone to Transit.

  lend_in_treatment:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT accession, title, name, 61000 + substr(accession, 3) + substr(code, 3) AS treatment,
             date('2026-01-15', (substr(accession, 3) % 200) || ' days') AS until
      FROM objects, borrowers
    sample: 12
    setup: &treat
      - INSERT INTO treatments VALUES ($treatment, $accession, 'Loose joint', 'Birch', TRUE)
      - UPDATE objects SET room = 'Studio' WHERE accession = $accession
    prompt: *lend
    solution:
      - catalogue: {title: $title}
      - conservation_file: {accession: $accession}
    must_call: [conservation_file]
    answer: $treatment
    refuses: true
    example_reply: I regret that "$title" cannot be lent while treatment $treatment is open.

  welcome_back:
    topology: lookup -> delete -> selection -> update
    for_each: >-
      SELECT accession, title, 'B-772' AS code, '2025-12-01' AS until, r.room, max(lux) AS lux
      FROM objects, rooms r WHERE gallery AND lux <= max_lux GROUP BY accession
    sample: 12
    setup: *lend_out
    prompt:
      - The loan of "$title" is over and it is back with us. End the loan, and hang it in the brightest gallery that it tolerates.
      - We have "$title" back. Strike out its loan and put it on show, in as bright a gallery as the policy allows.
    solution:
      - catalogue: {title: $title}
      - end_loan: {accession: $accession}
      - list_galleries: {}
      - relocate: {accession: $accession, room: $room}
    must_call: [list_galleries]
    mentions: [$room]
    example_reply: I have ended the loan of "$title" ($accession), and it now hangs in the $room.

  report_damage:
    topology: lookup -> create -> relation_update
    for_each: >-
      SELECT accession, title, value ->> 0 AS problem, value ->> 1 AS conservator
      FROM objects, json_each('[["a fresh scratch", "Ames"], ["water stains", "Birch"], ["signs of insects", "Cole"]]')
    sample: 12
    prompt:
      - An attendant has noticed "$problem" on "$title". Open a treatment, and entrust it to $conservator.
      - Please start a treatment of "$title" for "$problem", with $conservator as conservator.
    solution:
      - catalogue: {title: $title}
      - open_treatment: {accession: $accession, problem: $problem}
        as: opened
      - update_treatment: {treatment: $opened.treatment, conservator: $conservator}
      - relocate: {accession: $accession, room: Studio}
    partial_credit: true
    mentions: [$opened.treatment, $accession]
    example_reply: >-
      I have opened treatment $opened.treatment with $conservator as conservator, and "$title" ($accession) has gone to the
      Studio.

  finish_treatment:
    topology: lookup -> join -> transition
    for_each: SELECT accession, title, 61000 + substr(accession, 3) AS treatment FROM objects
    sample: 12
    setup: *treat
    prompt:
      - The conservator has completed the work on "$title". Please bring the records up to date.
      - The treatment of "$title" is finished. Kindly record that, and whatever follows from it.
    solution:
      - catalogue: {title: $title}
      - conservation_file: {accession: $accession}
      - update_treatment: {treatment: $treatment, open: false}
      - relocate: {accession: $accession, room: Vault}
    mentions: [$treatment]
    example_reply: Treatment $treatment is recorded as finished, and "$title" ($accession) has gone to the Vault.

  brighter_lamps:
    topology: lookup -> search -> batch_update
    for_each: >-
      SELECT value AS gallery, lux + extra AS planned,
             json_group_array(accession) FILTER (WHERE max_lux < lux + extra) AS too_delicate
      FROM json_each('["Cabinet", "Loggia", "Crypt"]') JOIN rooms r ON r.room = value JOIN objects ON max_lux >= lux,
           (SELECT 23 AS extra UNION SELECT 32 UNION SELECT 45 UNION SELECT 58)
      GROUP BY value, extra
    sample: 12
    setup: >-
      UPDATE objects SET room = $gallery WHERE accession IN (SELECT value FROM json_each($too_delicate))
      OR accession = 'M-9385'
    prompt:
      - New lamps will raise the $gallery to $planned lux. Move whatever there cannot tolerate that to the Vault.
      - The $gallery is to be relit at $planned lux. Please send each object in it for which that is too bright to the Vault.
    solution:
      - catalogue: {room: $gallery}
      - relocate: {accession: $it, room: Vault}
        each: $too_delicate
    partial_credit: true
    mentions: [$too_delicate]
    example_reply: >-
      I have moved to the Vault whatever in the $gallery cannot tolerate $planned lux: $too_delicate.
