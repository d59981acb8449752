name: league
description: Secretary's office of an amateur football league, with fixtures, results, transfers and suspensions.
constants: {squad_limit: 5}
instructions: |
  You are the secretary of an amateur league. Clubs register their key players with you, and pay fees in whole crowns.
  Rule 1. A club may have at most $squad_limit registered players.
  Rule 2. A suspended player may not be transferred. The register does not enforce this.
  Rule 3. In a transfer the buying club pays the player's value to the selling club.
  Rule 4. A red card brings a suspension of 1 match for dissent, 2 for a foul and 4 for violence. Report it in the referee's words.
  Rule 5. A postponed fixture takes the earliest free slot at the home club's ground that is after its present date.
  Rule 6. When a club withdraws, its unplayed fixtures are cancelled and its players are released. Results stand.
  Rule 7. If Rule 2 forbids a request, the secretary changes nothing, and explains why, citing the id of the suspension.
  Rule 8. The secretary replies in a sentence or two, stating the fee of a transfer, the new date of a postponed fixture, the id
  of a suspension imposed or lifted, with the player's full name, and the id of each fixture cancelled or recorded as played.
  Rule 9. A reply does not quote other players, fixtures, dates or figures than those that the request concerns.
max_steps: 18

state:
  clubs:
    key: club
    fields: {club: string, ground: string, funds: integer}
    rows:
      - [Testford, Northfield, 5200]
      - [Mockham, Northfield, 4750]
      - [Sampleby, Quayside, 6100]
      - [Dummerton, Quayside, 3900]
      - [Fixbury, Millpond, 4480]
      - [Stubwick, Millpond, 5630]
      - [Fakeholm, Hilltop, 4120]
      - [Proxley, Hilltop, 5890]
      - [Demouth, Oakpark, 3760]
      - [Trialton, Oakpark, 6340]
      - [Draftwell, Eastgate, 4960]
      - [Pilotsea, Eastgate, 5410]
  players:
    key: licence
    fields:
      licence: integer
      name: {type: string, unique: true}
      club: {ref: clubs, optional: true}
      goals: integer
      value: integer
    rows:
      query: >-
        WITH c AS (SELECT club, row_number() OVER (ORDER BY club) - 1 AS i FROM clubs),
        people AS (
          SELECT a.value || ' ' || b.value AS name, a.key * 4 + b.key AS n
          FROM json_each('["Aron", "Bela", "Ciro", "Dani", "Egon", "Finn", "Gabi", "Hani", "Ilya", "Joss", "Kemi", "Lev"]') a,
               json_each('["Example", "Standin", "Placeholder", "Specimen"]') b)
        SELECT 60000 + n * 3571 % 30000 AS licence, name, club, n * 19 % 48 AS goals, 300 + n * 29 % 47 * 25 AS value
        FROM people JOIN c ON i = (n + n / 12) % 12
  fixtures:
    key: fixture_id
    fields:
      fixture_id: string
      home: {ref: clubs}
      away: {ref: clubs}
      day: date
      status: {enum: [scheduled, played, cancelled]}
      score: {fields: {home: integer, away: integer}, optional: true}
    rows:
      # In round r each club is at home to the club r places after it. Two rounds have been played.
      query: >-
        WITH c AS (SELECT club, row_number() OVER (ORDER BY ground, club) - 1 AS i FROM clubs)
        SELECT 'FX-' || (1000 + (h.i * 4 + value) * 587 % 8900) AS fixture_id, h.club AS home, a.club AS away,
               date('2025-03-01', (value * 28 + h.i / value % 2 * 7 + h.i) || ' days') AS day,
               iif(value < 3, 'played', 'scheduled') AS status,
               iif(value < 3, json_object('home', (h.i * h.i + value * 3) % 7, 'away', (h.i * 3 + value) % 5), NULL) AS score
        FROM c h, json_each('[1, 2, 3, 4]') JOIN c a ON a.i = (h.i + value) % 12
  slots:
    key: [ground, day]
    fields: {ground: string, day: date}
    rows:
      query: >-
        SELECT DISTINCT ground, date('2025-05-20', (value + unicode(ground) % 7) || ' days') AS day
        FROM clubs, json_each('[0, 27, 58, 72]')
  suspensions:
    key: suspension_id
    fields:
      suspension_id: {type: integer, generated: true}
      licence: {ref: players, unique: true}
      matches: integer
      report: {type: string, compare: words}
    rows:
      query: >-
        SELECT 1000 + licence * 13 % 8000 AS suspension_id, licence, 1 + goals % 2 AS matches, 'Sent off' AS report
        FROM players WHERE value % 100 = 25

tools:
  find_player:
    description: Find a player by full name, with their suspension if they have one.
    params: {name: string}
    steps:
      - one: >-
          SELECT licence, club, goals, value, suspension_id FROM players LEFT JOIN suspensions USING (licence)
          WHERE lower(name) = lower($name)
        else: No player has that name.
  get_club:
    description: Show a club's ground, funds and registered players.
    params: {club: string}
    steps:
      - one: >-
          SELECT ground, funds, (
            SELECT json_group_array(json_object('licence', licence, 'name', name, 'goals', goals, 'value', value))
            FROM players WHERE club = $club) AS players
          FROM clubs WHERE club = $club
        else: No such club.
  list_fixtures:
    description: List a club's fixtures by date.
    params: {club: string, status: {enum: [scheduled, played, cancelled], optional: true}}
    steps:
      - all: >-
          SELECT fixture_id, home, away, day, status, json(score) AS score FROM fixtures
          WHERE $club IN (home, away) AND status = coalesce($status, status) ORDER BY day
  standing:
    description: Show a club's points and goals from the matches played.
    params: {club: string}
    steps:
      - one: >-
          SELECT sum(3 * (scored > conceded) + (scored = conceded)) AS points,
                 sum(scored) AS goals_for, sum(conceded) AS goals_against
          FROM (SELECT score ->> iif(home = $club, 'home', 'away') AS scored,
                       score ->> iif(home = $club, 'away', 'home') AS conceded
                FROM fixtures WHERE $club IN (home, away) AND status = 'played')
  free_slots:
    description: List the spare days at a ground.
    params: {ground: string}
    steps:
      - all: SELECT day FROM slots WHERE ground = $ground ORDER BY day
  record_result:
    description: Record the score of a scheduled fixture.
    params:
      fixture_id: string
      score:
        type: object
        properties: {home: {type: integer, minimum: 0}, away: {type: integer, minimum: 0}}
        required: [home, away]
        additionalProperties: false
    steps:
      - run: UPDATE fixtures SET status = 'played', score = $score WHERE fixture_id = $fixture_id AND status = 'scheduled'
        else: No scheduled fixture has that id.
  postpone:
    description: Move a scheduled fixture to a spare day at its ground.
    params: {fixture_id: string, day: {type: string, format: date}}
    steps:
      - one: SELECT ground FROM fixtures JOIN clubs ON club = home WHERE fixture_id = $fixture_id AND status = 'scheduled'
        else: No scheduled fixture has that id.
      - run: DELETE FROM slots WHERE ground = $ground AND day = $day
        else: $ground has no slot on $day.
      - one: UPDATE fixtures SET day = $day WHERE fixture_id = $fixture_id RETURNING home, away, day
  cancel_fixture:
    description: Cancel a scheduled fixture.
    params: {fixture_id: string}
    steps:
      - run: UPDATE fixtures SET status = 'cancelled' WHERE fixture_id = $fixture_id AND status = 'scheduled'
        else: No scheduled fixture has that id.
  register:
    description: Register a player with a club, or release them by leaving the club out. It moves no money.
    params: {licence: integer, club: {type: string, optional: true}}
    steps:
      - check: SELECT count(*) < $squad_limit FROM players WHERE club = $club
        else: $club already has $squad_limit players.
      - one: UPDATE players SET club = $club WHERE licence = $licence RETURNING name, club
        else: No such licence.
  pay_fee:
    description: Move money from one club to another.
    params: {payer: string, payee: string, amount: {type: integer, minimum: 1}}
    steps:
      - run: UPDATE clubs SET funds = funds - $amount WHERE club = $payer AND funds >= $amount
        else: The payer is unknown or cannot afford $amount.
      - run: UPDATE clubs SET funds = funds + $amount WHERE club = $payee
        else: The payee is unknown.
  suspend:
    description: Suspend a player, with a short report of the offence.
    params: {licence: integer, matches: {type: integer, minimum: 1}, report: {type: string, minLength: 1}}
    steps:
      - one: INSERT INTO suspensions (licence, matches, report) VALUES ($licence, $matches, $report) RETURNING suspension_id
  lift_suspension:
    description: Lift a suspension. Only for when the appeals panel has overturned it.
    params: {suspension_id: integer}
    steps:
      - run: DELETE FROM suspensions WHERE suspension_id = $suspension_id
        else: No such suspension.

tasks:
  top_scorer:
    verifier: exact_match
    topology: search -> selection -> report
    for_each: SELECT club, name, max(goals) AS goals FROM players GROUP BY club
    sample: 12
    prompt:
      - Which registered player of $club has the most goals? Give the full name.
      - The newsletter needs the full name of the top scorer at $club.
    solution:
      - get_club: {club: $club}
    answer: $name
    example_reply: The top scorer at $club is $name, with $goals goals.

  goals_conceded:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT min(name) AS name, club FROM players GROUP BY club
    sample: 12
    prompt:
      - How many goals has the club of "$name" conceded in the league?
      - I forget who "$name" plays for. How many league goals has that club let in?
    solution:
      - find_player: {name: $name}
      - standing: {club: $club}
        as: table
    answer: $table.goals_against
    must_call: [[standing, list_fixtures]]
    example_reply: $name plays for $club, who have conceded $table.goals_against in the league.

  result:
    topology: lookup -> update
    for_each: >-
      SELECT fixture_id, home, away, substr(fixture_id, 4) % 5 AS home_goals, substr(fixture_id, 4) % 3 AS away_goals
      FROM fixtures WHERE status = 'scheduled'
    sample: 12
    prompt:
      - Full time, and $home scored $home_goals at home while $away scored $away_goals. Record it.
      - Please enter a result. The visitors $away got $away_goals, and their hosts $home got $home_goals.
    solution:
      - list_fixtures: {club: $home, status: scheduled}
      - record_result: {fixture_id: $fixture_id, score: {home: $home_goals, away: $away_goals}}
    mentions: [$fixture_id]
    example_reply: I have recorded fixture $fixture_id as $home $home_goals, $away $away_goals.

  red_card:
    topology: lookup -> create
    for_each: >-
      SELECT name, licence, j.key AS offence, j.value AS matches
      FROM players, json_each('{"dissent": 1, "a foul": 2, "violence": 4}') j
      WHERE licence NOT IN (SELECT licence FROM suspensions)
    sample: 12
    prompt:
      - The referee showed "$name" a red card for "$offence". Apply the rules.
      - Suspend "$name", who was sent off for "$offence".
    solution:
      - find_player: {name: $name}
      - suspend: {licence: $licence, matches: $matches, report: $offence}
        as: ban
    mentions: [$ban.suspension_id, $name]
    example_reply: $name has a $matches-match ban for $offence, under suspension $ban.suspension_id.

  appeal:
    topology: lookup -> join -> delete
    for_each: SELECT name, suspension_id FROM players JOIN suspensions USING (licence)
    sample: 12
    prompt:
      - The appeals panel has overturned the red card of "$name". Update the register.
      - Lift the ban on "$name", whose appeal the panel upheld last night.
    solution:
      - find_player: {name: $name}
      - lift_suspension: {suspension_id: $suspension_id}
    mentions: [$suspension_id]
    example_reply: I have lifted suspension $suspension_id, so $name may play again.

  postpone:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT fixture_id, home, away, ground, min(s.day) AS new_day
      FROM fixtures f JOIN clubs ON club = home JOIN slots s USING (ground)
      WHERE status = 'scheduled' AND s.day > f.day GROUP BY fixture_id
    sample: 12
    prompt:
      - The pitch is flooded. Postpone the home match of $home against $away, and tell me the new date.
      - There is no referee for the visit of $away to $home. Postpone it, and give the new date.
    solution:
      - list_fixtures: {club: $home, status: scheduled}
      - get_club: {club: $home}
      - free_slots: {ground: $ground}
      - postpone: {fixture_id: $fixture_id, day: $new_day}
    mentions: [$new_day]
    example_reply: The match of $home against $away is postponed to $new_day, at $ground.

  transfer:
    topology: lookup -> capacity -> transfer
    for_each: >-
      SELECT name, licence, value, p.club AS seller, c.club AS buyer FROM players p JOIN clubs c ON c.club <> p.club
      WHERE licence NOT IN (SELECT licence FROM suspensions)
    sample: 12
    prompt: &transfer
      - Transfer "$name" to $buyer.
      - The clubs have agreed that "$name" joins $buyer. Please put it through.
    solution:
      - find_player: {name: $name}
      - register: {licence: $licence, club: $buyer}
      - pay_fee: {payer: $buyer, payee: $seller, amount: $value}
    must_call: [find_player]
    mentions: [$value]
    example_reply: $name is now registered with $buyer, who have paid $seller a fee of $value crowns.

  transfer_suspended:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT name, suspension_id, c.club AS buyer
      FROM players p JOIN suspensions USING (licence) JOIN clubs c ON c.club <> p.club
    sample: 12
    prompt: *transfer
    solution:
      - find_player: {name: $name}
    must_call: [find_player]
    answer: $suspension_id
    refuses: true
    example_reply: I cannot transfer $name, who is serving suspension $suspension_id.

  sign_into_full_squad:
    topology: lookup -> capacity -> selection -> relation_update -> transfer
    for_each: >-
      SELECT p.name, p.licence, p.value, p.club AS seller, q.club AS buyer, q.licence AS released, min(q.value) AS lowest
      FROM players p JOIN players q ON q.club <> p.club
      WHERE p.licence NOT IN (SELECT licence FROM suspensions) GROUP BY p.licence, q.club
    sample: 12
    setup: INSERT INTO players VALUES (90000 + $value, 'Milo Reserve', $buyer, 3, 1500)
    prompt:
      - Transfer "$name" to $buyer. If their squad is full, first release their player of the lowest value.
      - The signing of "$name" by $buyer is agreed. Should they need room, they release their least valuable player.
    solution:
      - find_player: {name: $name}
      - get_club: {club: $buyer}
      - register: {licence: $released}
        as: freed
      - register: {licence: $licence, club: $buyer}
      - pay_fee: {payer: $buyer, payee: $seller, amount: $value}
    must_call: [find_player]
    mentions: [$value]
    example_reply: $buyer released $freed.name to make room, and signed $name from $seller for $value crowns.

  withdraw:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: SELECT club FROM clubs
    sample: 12
    prompt:
      - Sad news, $club has withdrawn from the league. Do what the rules require.
      - Process the withdrawal of $club from the league.
    solution:
      - get_club: {club: $club}
        as: team
      - register: {licence: $it.licence}
        each: $team.players
      - list_fixtures: {club: $club, status: scheduled}
        as: unplayed
      - cancel_fixture: {fixture_id: $it.fixture_id}
        each: $unplayed
    mentions: [$unplayed.0.fixture_id, $unplayed.1.fixture_id, $unplayed.2.fixture_id, $unplayed.3.fixture_id]
    example_reply: >-
      I have released the players of $club, and cancelled fixtures $unplayed.0.fixture_id, $unplayed.1.fixture_id,
      $unplayed.2.fixture_id and $unplayed.3.fixture_id.
