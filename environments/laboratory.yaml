name: laboratory
description: Sample management in a research laboratory, with freezers, aliquots and instrument runs.
instructions: |
  You keep the sample records of a research laboratory. Today is $today. Volumes are in microlitres.

  Storage. A sample is only ever moved to a freezer of the same temperature that has a free slot.
  Runs. Each assay has one instrument. Queue a sample only if that instrument's calibration_due is today or later;
  the queue does not check this. Queueing uses up the instrument's draw from the sample, so there must be that much.
  Disposal. Discard only what you are asked to.

  If a run cannot be queued, change nothing and say why: give the calibration_due date if it has passed, or else the volume
  that the sample has left.
  Report as in a lab notebook, in a sentence or two. Note the label of each tube that you queue or discard, the id of a new run,
  and the freezer that you move a sample to. Omit the readings, volumes, runs and labels of other samples, and any freezer
  that played no part.
constants: {today: "2025-05-12"}
max_steps: 16

state:
  freezers:
    key: freezer
    fields: {freezer: string, celsius: integer, slots: integer}
    rows:
      - [FZ-214, -80, 14]
      - [FZ-377, -80, 16]
      - [FZ-590, -80, 15]
      - [FZ-128, -20, 13]
      - [FZ-463, -20, 17]
      - [FZ-845, -20, 14]
  studies:
    key: study_id
    fields: {study_id: string, name: {type: string, unique: true}, lead: string}
    rows:
      query: >-
        SELECT 'ST-' || (120 + key * 67) AS study_id, value AS name, 'lead.' || lower(value) || '@example.org' AS lead
        FROM json_each('["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir",
                         "Ginkgo", "Hazel", "Juniper", "Larch", "Maple", "Olive"]')
  samples:
    key: sample_id
    fields:
      sample_id: {type: integer, generated: true}
      label: {type: string, unique: true}
      study_id: {ref: studies}
      freezer: {ref: freezers}
      volume: integer
      expires: date
      parent_id: {ref: samples, optional: true}
    rows:
      query: >-
        WITH s AS (SELECT study_id, name, row_number() OVER (ORDER BY name) - 1 AS i FROM studies),
        f AS (SELECT freezer, row_number() OVER (ORDER BY freezer) - 1 AS i FROM freezers),
        tubes AS (SELECT i * 3 + key AS n, study_id, lower(name) || '-' || value AS label
                  FROM s, json_each('["plasma", "serum", "saliva"]'))
        SELECT 70000 + n * 733 % 9000 AS sample_id, label, study_id, freezer, 300 + n * 135 % 910 AS volume,
               date('2025-06-01', (n * 23 % 300) || ' days') AS expires
        FROM tubes JOIN f ON f.i = (n + n / 6) % 6
  instruments:
    key: instrument
    fields: {instrument: string, assay: {type: string, unique: true}, draw: integer, calibration_due: date}
    rows:
      - [CYC-41, qpcr, 25, 2025-07-30]
      - [PLR-86, elisa, 100, 2025-06-18]
      - [MSP-23, lcms, 150, 2025-05-12]
      - [SEQ-59, sequencing, 60, 2025-09-04]
  runs:
    key: run_id
    fields:
      run_id: {type: integer, generated: true}
      sample_id: {ref: samples}
      instrument: {ref: instruments}
      status: {enum: [queued, done], default: queued}
      reading: {type: number, optional: true}
    rows:
      query: >-
        SELECT 2000 + sample_id % 997 AS run_id, sample_id, 'PLR-86' AS instrument, 'done' AS status,
               (100 + sample_id * 13 % 870) / 10.0 AS reading
        FROM samples WHERE label NOT LIKE '%saliva'

tools:
  scan:
    description: Look up a sample by the label on its tube.
    params: {label: string}
    steps:
      - one: >-
          SELECT sample_id, study_id, freezer, celsius, volume, expires FROM samples JOIN freezers USING (freezer)
          WHERE label = lower($label)
        else: No sample has that label.
  get_study:
    description: Look up a study by name or id, with the volume that it has in store.
    params: {study: string}
    steps:
      - one: >-
          SELECT study_id, name, lead, (SELECT coalesce(sum(volume), 0) FROM samples WHERE study_id = s.study_id) AS total_volume
          FROM studies s WHERE lower($study) IN (lower(name), lower(study_id))
        else: No such study.
  list_samples:
    description: List the samples of a study or in a freezer, optionally only those that have expired.
    params:
      within: {type: string, description: A study id or a freezer.}
      expired_only: {type: boolean, default: false}
    steps:
      - all: >-
          SELECT sample_id, label, expires FROM samples
          WHERE $within IN (study_id, freezer) AND (expires < $today OR NOT $expired_only) ORDER BY label
  list_freezers:
    description: List the freezers with their temperatures and free slots.
    steps:
      - all: >-
          SELECT freezer, celsius, slots - count(sample_id) AS free_slots FROM freezers LEFT JOIN samples USING (freezer)
          GROUP BY freezer ORDER BY freezer
  find_instrument:
    description: Show the instrument that performs an assay.
    params: {assay: {enum: [qpcr, elisa, lcms, sequencing]}}
    steps:
      - one: SELECT instrument, draw, calibration_due FROM instruments WHERE assay = $assay
        else: No instrument performs that assay.
  list_runs:
    description: List a sample's runs and their readings.
    params: {sample_id: integer}
    steps:
      - all: SELECT run_id, assay, status, reading FROM runs JOIN instruments USING (instrument) WHERE sample_id = $sample_id
  queue_run:
    description: Queue a sample on an instrument, and deduct the draw from its volume.
    params: {sample_id: integer, instrument: string}
    steps:
      - one: SELECT draw, volume FROM instruments, samples WHERE instrument = $instrument AND sample_id = $sample_id
        else: Unknown sample or instrument.
      - run: UPDATE samples SET volume = volume - $draw WHERE sample_id = $sample_id AND volume >= $draw
        else: The run draws $draw, and only $volume is left.
      - one: INSERT INTO runs (sample_id, instrument) VALUES ($sample_id, $instrument) RETURNING run_id, status
  make_aliquot:
    description: Pipette part of a sample into a new tube, which is stored beside its parent.
    params: {parent_id: integer, volume: {type: integer, minimum: 1}, label: string}
    steps:
      - run: UPDATE samples SET volume = volume - $volume WHERE sample_id = $parent_id AND volume > $volume
        else: The parent is unknown or too small.
      - one: >-
          INSERT INTO samples (label, study_id, freezer, volume, expires, parent_id)
          SELECT lower($label), study_id, freezer, $volume, expires, sample_id FROM samples WHERE sample_id = $parent_id
          RETURNING sample_id, freezer
  move_sample:
    description: Move a sample to another freezer.
    params: {sample_id: integer, freezer: string}
    steps:
      - one: SELECT celsius, slots FROM freezers WHERE freezer = $freezer
        else: No such freezer.
      - one: SELECT celsius AS needed FROM samples JOIN freezers USING (freezer) WHERE sample_id = $sample_id
        else: No such sample.
      - check: $celsius = $needed
        else: The sample must stay at $needed degrees.
      - check: SELECT count(*) < $slots FROM samples WHERE freezer = $freezer
        else: That freezer is full.
      - one: UPDATE samples SET freezer = $freezer WHERE sample_id = $sample_id RETURNING sample_id, freezer
  discard:
    description: Destroy a sample and erase its runs.
    params: {sample_id: integer}
    steps:
      - run: DELETE FROM runs WHERE sample_id = $sample_id
      - one: DELETE FROM samples WHERE sample_id = $sample_id RETURNING label AS discarded
        else: No such sample.

tasks:
  study_volume:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT label, study_id FROM samples
    sample: 12
    prompt:
      - How much volume is in store for the whole study that $label belongs to?
      - Add up the volumes of $label and every other sample of its study.
    solution:
      - scan: {label: $label}
      - get_study: {study: $study_id}
        as: study
    answer: $study.total_volume
    example_reply: The study that $label belongs to has $study.total_volume microlitres in store.

  elisa_reading:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT label, sample_id, reading FROM samples JOIN runs USING (sample_id)
    sample: 12
    prompt:
      - What did the ELISA read for $label?
      - I need the ELISA reading of tube $label.
    solution:
      - scan: {label: $label}
      - list_runs: {sample_id: $sample_id}
    answer: $reading
    example_reply: The ELISA reading of $label was $reading.

  higher_reading:
    verifier: exact_match
    topology: lookup -> compare -> report
    for_each: >-
      WITH measured AS (SELECT label, sample_id, reading FROM samples JOIN runs USING (sample_id))
      SELECT a.label AS a, b.label AS b, a.sample_id AS a_id, b.sample_id AS b_id, max(a.reading, b.reading) AS higher
      FROM measured a JOIN measured b ON a.reading <> b.reading
    sample: 12
    prompt:
      - What is the higher of the ELISA readings of $a and $b? I do not need the lower one.
      - Compare the ELISA results of $a and $b, and report the higher reading, leaving out the other.
    solution:
      - scan: {label: $a}
      - list_runs: {sample_id: $a_id}
      - scan: {label: $b}
      - list_runs: {sample_id: $b_id}
    answer: $higher
    example_reply: The higher of the two ELISA readings is $higher.

  queue:
    topology: lookup -> capacity -> create
    for_each: SELECT label, sample_id, assay, instrument FROM samples, instruments
    sample: 12
    prompt: &queue
      - Queue $label for $assay.
      - Please run $assay on sample $label.
      - We need $assay results for $label. Can you book it in?
    solution:
      - scan: {label: $label}
      - find_instrument: {assay: $assay}
      - queue_run: {sample_id: $sample_id, instrument: $instrument}
        as: run
    must_call: [find_instrument]
    mentions: [$run.run_id, $label]
    example_reply: I have queued $label for $assay on $instrument, as run $run.run_id.

  queue_uncalibrated:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT label, assay, date('2025-05-11', -((volume + draw) % 57) || ' days') AS due FROM samples, instruments
    sample: 12
    setup: UPDATE instruments SET calibration_due = $due WHERE assay = $assay
    prompt: *queue
    solution:
      - scan: {label: $label}
      - find_instrument: {assay: $assay}
    must_call: [find_instrument]
    answer: $due
    refuses: true
    example_reply: I cannot queue $label, because the $assay instrument was due for calibration on $due.

  queue_too_little:
    topology: lookup -> capacity -> refusal
    for_each: SELECT label, assay, draw - 1 - sample_id % 19 AS remaining FROM samples, instruments
    sample: 12
    setup: UPDATE samples SET volume = $remaining WHERE label = $label
    prompt: *queue
    solution:
      - scan: {label: $label}
      - find_instrument: {assay: $assay}
    must_call: [scan]
    answer: $remaining
    refuses: true
    example_reply: I cannot queue $label, because it has only $remaining microlitres left, which is too little for $assay.

  aliquot_and_queue:
    topology: lookup -> create -> relation_update
    for_each: >-
      SELECT label, sample_id, assay, instrument, draw + 10 * (1 + sample_id % 8) AS amount, 'aq-' || (volume + draw) AS tube
      FROM samples, instruments
    sample: 12
    prompt:
      - Take $amount microlitres of $label into a tube labelled $tube, and queue the new tube for $assay.
      - Make an aliquot $tube of $amount microlitres from $label, then run $assay on the aliquot.
    solution:
      - scan: {label: $label}
      - find_instrument: {assay: $assay}
      - make_aliquot: {parent_id: $sample_id, volume: $amount, label: $tube}
        as: aliquot
      - queue_run: {sample_id: $aliquot.sample_id, instrument: $instrument}
        as: run
    must_call: [find_instrument]
    mentions: [$run.run_id, $tube]
    example_reply: I took $amount microlitres of $label into $tube, and queued that for $assay as run $run.run_id.

  relocate:
    topology: lookup -> capacity -> transfer
    for_each: >-
      SELECT label, sample_id, other.freezer AS target, max(other.slots) AS slots
      FROM samples JOIN freezers here USING (freezer)
      JOIN freezers other ON other.celsius = here.celsius AND other.freezer <> here.freezer GROUP BY sample_id
    sample: 12
    prompt:
      - Move $label out of its freezer, into the suitable one with the most free slots.
      - Of the other freezers that could take $label, put it in the one that has the most free slots.
    solution:
      - scan: {label: $label}
      - list_freezers: {}
      - move_sample: {sample_id: $sample_id, freezer: $target}
    mentions: [$target]
    example_reply: I have moved $label to $target, which had the most free slots at the right temperature.

  purge_expired:
    topology: lookup -> join -> delete
    for_each: SELECT name, study_id, max(volume) AS fullest FROM studies JOIN samples USING (study_id) GROUP BY name
    sample: 12
    setup: >-
      UPDATE samples SET expires = date($today, -(1 + volume % 40) || ' days')
      WHERE study_id = $study_id AND volume < $fullest
    prompt:
      - Discard the expired samples of the $name study.
      - Study $name has tubes that are past their date. Destroy those, and keep the rest.
    solution:
      - get_study: {study: $name}
      - list_samples: {within: $study_id, expired_only: true}
        as: expired
      - discard: {sample_id: $it.sample_id}
        each: $expired
    mentions: [[$expired.0.label, $expired.0.sample_id], [$expired.1.label, $expired.1.sample_id]]
    example_reply: I have discarded $expired.0.label and $expired.1.label, the expired samples of the $name study.

  evacuate:
    topology: lookup -> search -> batch_update
    for_each: >-
      SELECT label, here.freezer AS failing, min(other.freezer) AS target
      FROM samples JOIN freezers here USING (freezer)
      JOIN freezers other ON other.celsius = here.celsius AND other.freezer <> here.freezer GROUP BY sample_id
    sample: 12
    prompt:
      - The freezer that holds $label is failing. Empty it into any other suitable freezers, and tell me which one failed.
      - We must defrost the freezer where $label is kept. Move everything out, wherever the rules allow, and say which one it is.
    solution:
      - scan: {label: $label}
      - list_freezers: {}
      - list_samples: {within: $failing}
        as: stored
      - move_sample: {sample_id: $it.sample_id, freezer: $target}
        each: $stored
    expect:
      - NOT EXISTS (SELECT 1 FROM samples WHERE freezer = $failing)
    mentions: [$failing]
    example_reply: Freezer $failing is now empty, and all its samples are in $target, at the same temperature.
