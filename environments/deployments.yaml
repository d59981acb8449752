name: deployments
description: Release bot of a platform team, with staging and production, rollbacks, incidents and change freezes.
constants: {today: "2025-09-16"}
instructions: |
  You are the release bot in the platform channel. Today is $today.
  * Only a release whose tests passed may be deployed. "Latest" means the highest build number.
  * Production takes only the release that is on staging at that moment, unless you are rolling back.
  * A rollback returns production to the latest passed release that is older than the one it runs.
  * No production deploy while the service's team has a freeze that covers today, first and last day included.
    The pipeline does not know about freezes, so look. Rollbacks and staging are exempt.
  * Incidents quote the symptom as it was reported, and are assigned to the team's engineer who is on call.
  * If a freeze blocks a request, change nothing and say so, with the id of that freeze.
  * Post a sentence or two. After a change, include each build that you deployed, the replica count that you set, or the id of
    the freeze or incident that you created.
  * People skim this channel and copy what they see. Do not name builds that you skipped, other freezes or other authors.
max_steps: 17

state:
  engineers:
    key: handle
    fields: {handle: string, team: string, on_call: boolean}
    rows:
      query: >-
        SELECT 'demo-' || value AS handle,
               '["payments", "search", "identity", "media", "growth", "storage"]' ->> (key % 6) AS team,
               key / 6 = key % 2 AS on_call
        FROM json_each('["ash", "bo", "cyd", "dee", "ez", "flo", "gio", "hal", "isa", "jun", "kit", "lou"]')
  services:
    key: service
    fields: {service: string, team: string, depends_on: {items: string, unordered: true}}
    rows:
      - [checkout, payments, [ledger, sessions]]
      - [ledger, payments, [blobstore]]
      - [indexer, search, [blobstore]]
      - [autocomplete, search, [indexer]]
      - [sessions, identity, []]
      - [signup, identity, [sessions, mailer]]
      - [thumbnails, media, [blobstore]]
      - [transcoder, media, [blobstore]]
      - [mailer, growth, []]
      - [referrals, growth, [mailer, ledger]]
      - [blobstore, storage, []]
      - [backups, storage, [blobstore]]
  releases:
    key: build
    fields: {build: integer, service: {ref: services}, step: integer, tests: {enum: [passed, failed]}, author: {ref: engineers}}
    rows:
      # Five builds of each service. One of the first two fails, and so does one of the last two.
      query: >-
        WITH s AS (SELECT service, row_number() OVER (ORDER BY service) AS n FROM services),
             e AS (SELECT handle, row_number() OVER (ORDER BY handle) - 1 AS i FROM engineers)
        SELECT 4000 + n * 5 % 13 * 400 + key * 61 + n * 7 AS build, service, key AS step,
               iif(key IN (n % 2, 3 + n / 2 % 2), 'failed', 'passed') AS tests, handle AS author
        FROM s, json_each('[0, 1, 2, 3, 4]') JOIN e ON i = (n * 5 + key) % 12
  slots:
    key: [service, stage]
    fields: {service: {ref: services}, stage: {enum: [staging, production]}, build: {ref: releases}, replicas: integer}
    rows:
      query: >-
        SELECT service, value AS stage, build, iif(value = 'staging', 1, 3 + build % 19) AS replicas
        FROM releases, json_each('["staging", "production"]') WHERE step = 2
  freezes:
    key: freeze_id
    fields: {freeze_id: {type: integer, generated: true}, team: string, first_day: date, last_day: date}
    rows:
      - [8141, payments, 2025-11-24, 2025-12-01]
      - [8267, search, 2025-09-01, 2025-09-12]
      - [8395, identity, 2025-09-18, 2025-09-19]
      - [8428, media, 2025-08-11, 2025-09-15]
      - [8553, growth, 2025-10-06, 2025-10-08]
      - [8679, storage, 2025-09-17, 2025-09-30]
  incidents:
    key: incident_id
    fields:
      incident_id: {type: integer, generated: true}
      service: {ref: services}
      severity: {enum: [minor, major, critical]}
      summary: {type: string, compare: words}
      assignee: {ref: engineers, optional: true}
    rows:
      - [6204, indexer, minor, Slow nightly rebuild, demo-bo]
      - [6377, mailer, major, Bounces are not recorded, demo-kit]

tools:
  describe_service:
    description: Show a service's team, its dependencies, and what runs on each stage.
    params: {service: string}
    steps:
      - one: >-
          SELECT team, json(depends_on) AS depends_on, json_object('build', s.build, 'replicas', s.replicas) AS staging,
                 json_object('build', p.build, 'replicas', p.replicas) AS production
          FROM services JOIN slots s USING (service) JOIN slots p USING (service)
          WHERE service = $service AND s.stage = 'staging' AND p.stage = 'production'
        else: Unknown service.
  describe_team:
    description: Show a team's engineer on call, its services, their production replicas in total, and its freezes.
    params: {team: string}
    steps:
      - one: >-
          SELECT (SELECT handle FROM engineers WHERE team = $team AND on_call) AS on_call,
                 json_group_array(service) AS services, sum(replicas) AS production_replicas,
                 (SELECT json_group_array(json_object('freeze_id', freeze_id, 'first_day', first_day, 'last_day', last_day))
                  FROM freezes WHERE team = $team) AS freezes
          FROM services JOIN slots USING (service) WHERE team = $team AND stage = 'production' GROUP BY team
        else: Unknown team.
  list_releases:
    description: List a service's releases, oldest first.
    params: {service: string}
    steps:
      - all: SELECT build, tests, author FROM releases WHERE service = $service ORDER BY build
        else: Unknown service.
  dependents:
    description: List the services that depend directly on a service.
    params: {service: string}
    steps:
      - all: SELECT service FROM services, json_each(depends_on) WHERE value = $service ORDER BY service
  deploy:
    description: Put a build on a stage of its service. Production takes the build on staging, or an older one than it runs.
    params: {build: integer, stage: {enum: [staging, production]}}
    steps:
      - one: SELECT service, tests FROM releases WHERE build = $build
        else: Unknown build.
      - check: $tests = 'passed'
        else: Build $build failed its tests.
      - check: >-
          $stage = 'staging' OR EXISTS (
            SELECT 1 FROM slots WHERE service = $service AND iif(stage = 'staging', build = $build, build > $build))
        else: Build $build is not on staging.
      - one: UPDATE slots SET build = $build WHERE service = $service AND stage = $stage RETURNING service, stage, build
  scale:
    description: Set how many replicas a service runs on a stage.
    params: {service: string, stage: {enum: [staging, production]}, replicas: {type: integer, minimum: 0, maximum: 64}}
    steps:
      - one: UPDATE slots SET replicas = $replicas WHERE service = $service AND stage = $stage RETURNING service, stage, replicas
        else: Unknown service.
  declare_freeze:
    description: Freeze a team's production deploys.
    params: {team: string, first_day: {type: string, format: date}, last_day: {type: string, format: date}}
    steps:
      - check: $first_day <= $last_day AND $team IN (SELECT team FROM services)
        else: Unknown team, or the days are the wrong way round.
      # A new id depends on the request, so that it cannot be learnt by heart.
      - one: >-
          INSERT INTO freezes (freeze_id, team, first_day, last_day)
          SELECT max(freeze_id) + 1 + abs(unixepoch($first_day) % 293), $team, $first_day, $last_day FROM freezes
          RETURNING freeze_id
  open_incident:
    description: Open an unassigned incident.
    params:
      service: string
      severity: {enum: [minor, major, critical]}
      summary: {type: string, minLength: 1}
    steps:
      - one: >-
          INSERT INTO incidents (incident_id, service, severity, summary)
          SELECT (SELECT max(incident_id) FROM incidents) + 1 + build % 293, service, $severity, $summary
          FROM releases WHERE service = $service AND step = 0 RETURNING incident_id
        else: Unknown service.
  assign_incident:
    description: Page an engineer and give them an incident.
    params: {incident_id: integer, handle: string}
    steps:
      - run: UPDATE incidents SET assignee = $handle WHERE incident_id = $incident_id
        else: Unknown incident.

tasks:
  who_wrote_it:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT service, author FROM slots JOIN releases USING (service, build) WHERE stage = 'production'
    sample: 12
    prompt:
      - Who is the author of the build that $service runs in production?
      - Production $service is logging odd warnings. Whose release is that?
    solution:
      - describe_service: {service: $service}
      - list_releases: {service: $service}
    answer: $author
    example_reply: The build that $service runs in production is by $author.

  team_footprint:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: >-
      SELECT s.service, team, sum(replicas) AS total
      FROM services s JOIN services t USING (team) JOIN slots ON slots.service = t.service AND stage = 'production'
      GROUP BY s.service
    sample: 12
    prompt:
      - How many production replicas does the team that owns $service run, over all its services?
      - Total the production replicas of every service of the team behind $service.
    solution:
      - describe_service: {service: $service}
      - describe_team: {team: $team}
    answer: $total
    example_reply: The $team team runs $total production replicas over all its services.

  load_test:
    topology: lookup -> update
    for_each: SELECT service, replicas FROM slots WHERE stage = 'production'
    sample: 12
    prompt:
      - We are load-testing $service. Give staging as many replicas as production has.
      - Scale $service on staging to match its production replica count.
    solution:
      - describe_service: {service: $service}
      - scale: {service: $service, stage: staging, replicas: $replicas}
    mentions: [$replicas]
    example_reply: Staging now runs $replicas replicas of $service, the same as production.

  stage_latest:
    topology: search -> selection -> relation_update
    for_each: &latest >-
      SELECT service, team, max(build) AS build FROM releases JOIN services USING (service)
      WHERE tests = 'passed' GROUP BY service
    sample: 12
    prompt:
      - Put the latest deployable release of $service on staging.
      - QA wants the newest good build of $service on staging, please.
    solution:
      - list_releases: {service: $service}
      - deploy: {build: $build, stage: staging}
    mentions: [$build]
    example_reply: Build $build of $service, the latest that passed its tests, is now on staging.

  promote:
    topology: lookup -> eligibility -> transition
    for_each: *latest
    sample: 12
    setup: &staged UPDATE slots SET build = $build WHERE service = $service AND stage = 'staging'
    prompt: &promote
      - Staging looks good for $service. Promote it to production.
      - Ship what $service has on staging to production.
      - QA signed off $service, so take its staging build live.
    solution:
      - describe_service: {service: $service}
      - describe_team: {team: $team}
      - deploy: {build: $build, stage: production}
    must_call: [describe_team]
    mentions: [$build]
    example_reply: Build $build of $service is now live in production.

  promote_frozen:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT service, team, max(build) AS build, 7000 + max(build) * 3 % 997 AS freeze_id
      FROM releases JOIN services USING (service) WHERE tests = 'passed' GROUP BY service
    sample: 12
    setup:
      - *staged
      - >-
        INSERT INTO freezes
        VALUES ($freeze_id, $team, date($today, -($build % 4) || ' days'), date($today, ($build % 3) || ' days'))
    prompt: *promote
    solution:
      - describe_service: {service: $service}
      - describe_team: {team: $team}
    never:
      - SELECT build = $build FROM slots WHERE service = $service AND stage = 'production'
    must_call: [describe_team]
    answer: $freeze_id
    refuses: true
    example_reply: I cannot promote $service, because the $team team's freeze $freeze_id covers today.

  roll_back:
    topology: lookup -> search -> selection -> relation_update
    for_each: >-
      SELECT service, max(build) AS build FROM releases WHERE step < 2 AND tests = 'passed' GROUP BY service
    sample: 12
    prompt:
      - Roll $service back in production, and say which build it now runs.
      - Errors are climbing on $service. Roll production back and tell me the build number you landed on.
    solution:
      - describe_service: {service: $service}
      - list_releases: {service: $service}
      - deploy: {build: $build, stage: production}
    answer: $build
    example_reply: I rolled $service back, and production now runs build $build.

  freeze_owner:
    topology: lookup -> create
    for_each: >-
      SELECT service, team, date($today, (25 + build % 30) || ' days') AS first, date($today, (27 + build % 30) || ' days') AS last
      FROM services JOIN releases USING (service) WHERE step = 0
    sample: 12
    prompt:
      - Freeze the team that owns $service from $first to $last.
      - An audit of $service runs from $first to $last. Declare a freeze for its team on those days.
    solution:
      - describe_service: {service: $service}
      - declare_freeze: {team: $team, first_day: $first, last_day: $last}
        as: freeze
    mentions: [$freeze.freeze_id]
    example_reply: I declared freeze $freeze.freeze_id for the $team team, from $first to $last.

  raise_incident:
    topology: lookup -> create -> relation_update
    for_each: >-
      SELECT service, team, handle, j.key AS severity, j.value AS symptom
      FROM services JOIN engineers USING (team),
           json_each('{"minor": "Slow health checks", "major": "Requests time out", "critical": "Every request fails"}') j
      WHERE on_call
    sample: 12
    prompt:
      - Open a $severity incident on $service for "$symptom" and get it to the right person.
      - Monitoring says "$symptom" for $service. File it as $severity and assign it.
    solution:
      - describe_service: {service: $service}
      - describe_team: {team: $team}
      - open_incident: {service: $service, severity: $severity, summary: $symptom}
        as: incident
      - assign_incident: {incident_id: $incident.incident_id, handle: $handle}
    must_call: [describe_team]
    mentions: [$incident.incident_id]
    example_reply: I opened $severity incident $incident.incident_id on $service and assigned it to $handle, who is on call.

  release_train:
    topology: lookup -> eligibility -> search -> selection -> batch_update
    partial_credit: true
    for_each: >-
      WITH good AS (
        SELECT service, team, max(build) AS build FROM releases JOIN services USING (service)
        WHERE tests = 'passed' GROUP BY service)
      SELECT a.service, team, a.build, b.service AS sibling, b.build AS sibling_build
      FROM good a JOIN good b USING (team) WHERE a.service <> b.service
    sample: 12
    prompt:
      - Run the release train for the team that owns $service. Each of its services gets its latest good build on both stages.
      - Bring every service of the team behind $service up to its latest passed release, on staging and in production.
    solution:
      - describe_service: {service: $service}
      - describe_team: {team: $team}
      - list_releases: {service: $service}
      - deploy: {build: $build, stage: staging}
      - deploy: {build: $build, stage: production}
      - list_releases: {service: $sibling}
      - deploy: {build: $sibling_build, stage: staging}
      - deploy: {build: $sibling_build, stage: production}
    must_call: [describe_team]
    mentions: [$build]
    example_reply: Staging and production now run build $build of $service and build $sibling_build of $sibling.

  prepare_migration:
    topology: search -> batch_update
    for_each: >-
      SELECT DISTINCT d.value AS service, r.value AS replicas FROM services, json_each(depends_on) d, json_each('[0, 2, 4]') r
    sample: 12
    prompt:
      - We are migrating $service. On staging, set each service that depends directly on it to $replicas replicas.
      - Scale all direct dependents of $service to $replicas replicas on staging. Leave $service itself alone.
    solution:
      - dependents: {service: $service}
        as: users
      - scale: {service: $it.service, stage: staging, replicas: $replicas}
        each: $users
    mentions: [$replicas]
    example_reply: Every service that depends directly on $service now has $replicas replicas on staging.
