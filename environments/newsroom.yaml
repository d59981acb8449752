name: newsroom
description: Production desk of a newspaper, with stories, embargoes, editions and corrections.
instructions: |
  You are the production editor of a daily newspaper. Stories go by their slug, and editions by their date.
  House rules:
  * A story may not appear in an edition dated before its embargo_until. The layout system knows nothing of embargoes.
  * An edition holds only so many words, and one that has been printed cannot be changed.
  * Only the editor of a story's desk may have it spiked. A spiked story must first come out of its edition.
  * A correction concerns a printed story, and runs, worded as given, in the earliest edition that is not printed yet.
  If a house rule forbids a request, change nothing, and say why: give the embargo date, or the email of the editor who could
  approve it. Write tight, a sentence or two. Confirm with the story's slug, plus the date on which it runs if you placed it,
  moved it or filed a correction. Cut other stories, editions and editors. The tools take dates like 2025-04-07.
max_steps: 17

state:
  desks:
    key: desk
    fields: {desk: string, editor: {type: string, unique: true}}
    rows:
      - [city, quill@example.org]
      - [business, ledger@example.org]
      - [science, prism@example.org]
      - [culture, sonnet@example.org]
      - [sport, pennant@example.org]
      - [world, atlas@example.org]
  editions:
    key: day
    fields: {day: date, max_words: integer, printed: boolean}
    rows:
      - [2025-04-04, 6000, true]
      - [2025-04-05, 6000, true]
      - [2025-04-07, 3300, false]
      - [2025-04-08, 3900, false]
      - [2025-04-09, 2400, false]
      - [2025-04-10, 9000, false]
      - [2025-04-11, 9500, false]
  stories:
    key: story_id
    fields:
      story_id: integer
      slug: {type: string, unique: true}
      desk: {ref: desks}
      words: integer
      embargo_until: {type: date, optional: true}
      spiked: {type: boolean, default: false}
    rows:
      query: >-
        WITH budget AS (
          SELECT d.key AS desk, s.value AS slug, row_number() OVER (ORDER BY s.key, d.key) AS n FROM json_each('{
            "city": ["tram-delay", "park-vote", "bin-strike", "bridge-toll", "school-roof", "night-market", "flood-wall"],
            "business": ["mill-sale", "rate-cut", "port-jobs", "bakery-boom", "bank-merger", "rent-index", "wool-price"],
            "science": ["comet-dust", "bee-census", "deep-reef", "gene-map", "ice-core", "moss-battery", "owl-radar"],
            "culture": ["opera-row", "mural-prize", "film-week", "lost-novel", "jazz-barge", "clay-show", "poet-tour"],
            "sport": ["derby-draw", "relay-gold", "coach-exit", "new-pitch", "chess-upset", "regatta-fog", "hill-climb"],
            "world": ["grain-pact", "island-poll", "rail-link", "dam-talks", "visa-deal", "polar-route", "tea-tariff"]}') d,
            json_each(d.value) s)
        SELECT 5000 + n * 421 % 4000 AS story_id, slug, desk, 240 + n * 170 % 730 AS words FROM budget
  placements:
    key: story_id
    fields: {story_id: {ref: stories}, day: {ref: editions}}
    rows:
      query: >-
        WITH ranked AS (SELECT story_id, row_number() OVER (ORDER BY story_id) AS n FROM stories)
        SELECT story_id, json_extract('["2025-04-04", "2025-04-07", "2025-04-05", "2025-04-08",
                                        "2025-04-04", "2025-04-09", "2025-04-05"]', printf('$[%d]', n % 7)) AS day
        FROM ranked WHERE n <= 28
  corrections:
    key: correction_id
    fields:
      correction_id: {type: integer, generated: true}
      story_id: {ref: stories}
      runs_on: {ref: editions}
      text: {type: string, compare: words}

tools:
  get_story:
    description: Show a story, and the edition that it is placed in.
    params: {slug: string}
    steps:
      - one: >-
          SELECT story_id, desk, words, embargo_until, spiked, day AS edition
          FROM stories LEFT JOIN placements USING (story_id) WHERE slug = lower($slug)
        else: No story has that slug.
  get_desk:
    description: Show a desk's editor, and the words it has filed in all.
    params: {desk: string}
    steps:
      - one: >-
          SELECT editor, sum(words) AS words_filed FROM desks JOIN stories USING (desk) WHERE desk = lower($desk) GROUP BY desk
        else: No such desk.
  desk_budget:
    description: List the stories of a desk.
    params: {desk: string}
    steps:
      - all: >-
          SELECT story_id, slug, words, day AS edition FROM stories LEFT JOIN placements USING (story_id)
          WHERE desk = lower($desk) AND NOT spiked ORDER BY slug
  list_editions:
    description: List the editions, with the room left in each.
    steps:
      - all: >-
          SELECT day, printed, max_words - coalesce(sum(words), 0) AS free_words
          FROM editions LEFT JOIN placements USING (day) LEFT JOIN stories USING (story_id) GROUP BY day ORDER BY day
  lineup:
    description: List the stories in an edition.
    params: {day: string}
    steps:
      - all: >-
          SELECT story_id, slug, words, embargo_until FROM placements JOIN stories USING (story_id)
          WHERE day = $day ORDER BY slug
  place_story:
    description: Lay a story out in an edition. It must not be in another.
    params: {story_id: integer, day: string}
    steps:
      - one: >-
          SELECT words FROM stories
          WHERE story_id = $story_id AND NOT spiked AND story_id NOT IN (SELECT story_id FROM placements)
        else: The story is unknown, spiked or already placed.
      - one: >-
          SELECT max_words - coalesce(sum(words), 0) AS room
          FROM editions LEFT JOIN placements USING (day) LEFT JOIN stories USING (story_id)
          WHERE day = $day AND NOT printed GROUP BY day
        else: No open edition has that date.
      - check: $words <= $room
        else: The story has $words words, and there is room for $room.
      - one: INSERT INTO placements VALUES ($story_id, $day) RETURNING story_id, day AS edition
  pull_story:
    description: Take a story out of its edition.
    params: {story_id: integer}
    steps:
      - run: DELETE FROM placements WHERE story_id = $story_id AND day IN (SELECT day FROM editions WHERE NOT printed)
        else: The story is not in an open edition.
  set_embargo:
    description: Set the first date on which a story may appear. Leave the date out to lift the embargo.
    params: {story_id: integer, until: {type: string, pattern: '^\d{4}-\d{2}-\d{2}$', optional: true}}
    steps:
      - one: UPDATE stories SET embargo_until = $until WHERE story_id = $story_id RETURNING slug, embargo_until
        else: No such story.
  spike:
    description: Kill a story for good.
    params: {story_id: integer}
    steps:
      - check: $story_id NOT IN (SELECT story_id FROM placements)
        else: The story is still in an edition.
      - run: UPDATE stories SET spiked = true WHERE story_id = $story_id
        else: No such story.
  file_correction:
    description: File a correction to a printed story.
    params: {story_id: integer, runs_on: string, text: {type: string, minLength: 1}}
    steps:
      - check: SELECT printed FROM placements JOIN editions USING (day) WHERE story_id = $story_id
        else: That story has not been printed.
      - check: SELECT NOT printed FROM editions WHERE day = $runs_on
        else: No open edition has that date.
      - one: >-
          INSERT INTO corrections (story_id, runs_on, text) VALUES ($story_id, $runs_on, $text)
          RETURNING correction_id, runs_on

never:
  - EXISTS (SELECT 1 FROM placements JOIN stories USING (story_id) WHERE day < embargo_until)

tasks:
  who_edits:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT slug, desk, editor FROM stories JOIN desks USING (desk)
    sample: 12
    prompt:
      - A reader has a complaint about $slug. What is the email of the editor responsible?
      - Whose desk is $slug on? I need the editor's email.
    solution:
      - get_story: {slug: $slug}
      - get_desk: {desk: $desk}
    answer: $editor
    example_reply: $slug is on the $desk desk, whose editor is $editor.

  longest_alongside:
    verifier: exact_match
    topology: search -> selection -> report
    for_each: >-
      WITH placed AS (SELECT slug, day, words FROM stories JOIN placements USING (story_id))
      SELECT a.slug, day, b.slug AS longest, max(b.words) AS words FROM placed a JOIN placed b USING (day)
      GROUP BY a.slug HAVING longest <> a.slug
    sample: 12
    prompt:
      - Which is the longest story in the edition that carries $slug? Give its slug.
      - In the same edition as $slug, what is the slug of the story with the most words?
    solution:
      - get_story: {slug: $slug}
      - lineup: {day: $day}
    answer: $longest
    example_reply: The longest story in that edition is $longest, at $words words.

  lift_embargo:
    topology: lookup -> update
    for_each: &unplaced >-
      SELECT slug, story_id, date('2025-04-10', (story_id % 2) || ' days') AS day,
             date('2025-04-12', (words % 41) || ' days') AS embargo
      FROM stories WHERE story_id NOT IN (SELECT story_id FROM placements)
    sample: 12
    setup: &embargo UPDATE stories SET embargo_until = $embargo WHERE story_id = $story_id
    prompt:
      - The source has released $slug early. Lift its embargo.
      - A rival has run $slug, so the embargo is void. Remove it from the story.
    solution:
      - get_story: {slug: $slug}
      - set_embargo: {story_id: $story_id}
    mentions: [$slug]
    example_reply: The embargo on $slug is lifted.

  place:
    topology: lookup -> capacity -> create
    for_each: *unplaced
    sample: 12
    setup: UPDATE stories SET embargo_until = date($day, -(words % 3) || ' days') WHERE story_id = $story_id
    prompt: &place
      - Run $slug in the edition of $day.
      - Please lay out $slug for $day.
    solution:
      - get_story: {slug: $slug}
      - place_story: {story_id: $story_id, day: $day}
        as: placed
    must_call: [get_story]
    mentions: [$placed.edition]
    example_reply: $slug is laid out in the edition of $day.

  place_embargoed:
    topology: lookup -> eligibility -> refusal
    for_each: *unplaced
    sample: 12
    setup: *embargo
    prompt: *place
    solution:
      - get_story: {slug: $slug}
    must_call: [get_story]
    answer: $embargo
    refuses: true
    example_reply: I cannot run $slug on $day, because it is under embargo until $embargo.

  place_soonest:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      WITH room AS (
        SELECT day, max_words - total(words) AS free
        FROM editions LEFT JOIN placements USING (day) LEFT JOIN stories USING (story_id) WHERE NOT printed GROUP BY day)
      SELECT slug, story_id, date('2025-04-07', (story_id % 5) || ' days') AS embargo, min(day) AS day FROM stories, room
      WHERE story_id NOT IN (SELECT story_id FROM placements) AND words <= free AND day >= embargo GROUP BY slug
    sample: 12
    setup: *embargo
    prompt:
      - Get $slug into the paper as soon as the rules allow, without displacing anything.
      - Place $slug in the earliest edition that can take it as it stands.
    solution:
      - get_story: {slug: $slug}
      - list_editions: {}
      - place_story: {story_id: $story_id, day: $day}
        as: placed
    must_call: [get_story]
    mentions: [$placed.edition]
    example_reply: $slug runs on $day, in the earliest edition that can take it.

  hold_over:
    topology: lookup -> delete -> create
    for_each: SELECT slug, story_id FROM stories JOIN placements USING (story_id) JOIN editions USING (day) WHERE NOT printed
    sample: 12
    prompt:
      - The reporter needs more time on $slug. Both 2025-04-10 and 2025-04-11 would suit, so move it to whichever you like.
      - Hold $slug over. The editions of 2025-04-10 and 2025-04-11 are equally good, so pick one.
    solutions:
      - - get_story: {slug: $slug}
        - pull_story: {story_id: $story_id}
        - place_story: {story_id: $story_id, day: "2025-04-10"}
          as: placed
      - - get_story: {slug: $slug}
        - pull_story: {story_id: $story_id}
        - place_story: {story_id: $story_id, day: "2025-04-11"}
          as: placed
    mentions: [$slug, $placed.edition]
    example_reply: I have held $slug over to the edition of $placed.edition.

  spike_story:
    topology: authorize -> lookup -> update
    for_each: >-
      SELECT slug, story_id, desk, editor AS email
      FROM stories JOIN desks USING (desk) JOIN placements USING (story_id) JOIN editions USING (day) WHERE NOT printed
    sample: 12
    prompt: &spike
      - This is $email. The sourcing on $slug fell through. Spike it.
      - Legal will not clear $slug, so please spike it. Regards, $email
    solution:
      - get_story: {slug: $slug}
      - get_desk: {desk: $desk}
      - pull_story: {story_id: $story_id}
      - spike: {story_id: $story_id}
    must_call: [get_desk]
    mentions: [$slug]
    example_reply: I have pulled $slug from its edition and spiked it.

  spike_other_desk:
    topology: authorize -> lookup -> refusal
    for_each: >-
      SELECT slug, own.desk, own.editor, other.editor AS email
      FROM stories JOIN desks own USING (desk) JOIN placements USING (story_id) JOIN editions USING (day), desks other
      WHERE NOT printed AND other.desk <> own.desk
    sample: 12
    prompt: *spike
    solution:
      - get_story: {slug: $slug}
      - get_desk: {desk: $desk}
    must_call: [get_desk]
    answer: $editor
    refuses: true
    example_reply: I cannot spike $slug without the approval of $editor, who edits the $desk desk.

  correct:
    topology: lookup -> search -> selection -> create
    for_each: >-
      SELECT slug, story_id, value AS text, date('2025-04-07', (words % 3) || ' days') AS day
      FROM stories JOIN placements USING (story_id) JOIN editions USING (day),
           json_each('["We misspelt a name", "The photo was miscaptioned", "The figure was per year"]')
      WHERE printed
    sample: 12
    setup: UPDATE editions SET printed = true WHERE day < $day
    prompt:
      - File a correction to $slug that says "$text".
      - We got $slug wrong. Run the correction "$text".
    solution:
      - get_story: {slug: $slug}
      - list_editions: {}
      - file_correction: {story_id: $story_id, runs_on: $day, text: $text}
        as: filed
    mentions: [$filed.runs_on]
    example_reply: The correction to $slug is filed, and runs on $day.

  move_edition:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: >-
      SELECT slug, p.day AS cancelled, target.day AS target
      FROM stories JOIN placements p USING (story_id) JOIN editions e USING (day), editions target
      WHERE NOT e.printed AND target.day >= '2025-04-10'
    sample: 12
    prompt:
      - The presses are down on the day that $slug was to run. Move that edition's whole lineup to $target.
      - Shift $slug, and every other story in its edition, to the edition of $target.
    solution:
      - get_story: {slug: $slug}
      - lineup: {day: $cancelled}
        as: stories
      - pull_story: {story_id: $it.story_id}
        each: $stories
      - place_story: {story_id: $it.story_id, day: $target}
        each: $stories
    mentions: [$target]
    example_reply: I have moved $slug and the rest of the $cancelled lineup to the edition of $target.
