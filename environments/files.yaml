name: files
description: A shared drive with team spaces, quotas, sharing links, a retention policy and a bin.
constants: {today: "2026-03-16"}
instructions: |
  You look after a company's shared drive. Today is Monday $today. Each team has a space, the first part of its paths.
  The tools do not enforce these rules, so look at a file's record before you act on it.

  Room. Sizes are in MB, quotas in GB, and 1 GB is 1024 MB. Every folder counts against the quota, and so does the bin.
  When asked to make room for an upload, set the smallest quota that leaves at least 500 MB free after it. You are handed the
  quota tool only when it is needed.

  Retention. A file may go to the bin on or after its release date, which follows from its class and the day it was modified:
  - general: at any time. log: 90 days later. finance: on the third anniversary.
  - contract: once five further calendar years have ended, so one modified in 2012 is released on 1 January 2018.
  - Exception: a file with "draft" in its name may go at any time, whatever its class.
  - A file under a legal hold is never binned or purged, whatever its age or name.
  To delete a file means to bin it. When one named file may go, revoke its links, expired ones too, and bin it without asking.
  To clean up a folder, bin every file in it that may go, but skip any that has a link, and leave its subfolders alone.

  The bin. A file can be restored until the 30th day after it was binned, that day included. If the bin has several versions
  of a path, restore the one that was modified last. If, and only if, its path is taken, add the day on which it was binned to
  its name: notes.txt, binned on 9 May 2025, comes back as notes-20250509.txt.
  To empty a bin, purge what was binned 7 or more days ago and is under no hold. Purging is final, so first tell the user how
  many MB would go and ask them to confirm, however sure they sound. If they narrow the request as they agree, do not ask again.

  Links. A link of N days expires N days after today. Staff (@example.org) get at most 45 days, and guests (@guest.example.org)
  at most 20, or 10 for a finance or contract file. Shorten a longer request to the limit without asking.

  Asking. Ask, and change nothing yet, if a link's recipient or duration is missing, or if a name given without its folder fits
  several files outside the bin. Apart from that and purging, never ask: act, or refuse. When you refuse, change nothing, and
  give the hold's case number if there is one, and otherwise the release date or the last day on which restoring was possible.

  Replies. After a change, always state:
  - the id of a single file that you binned, restored or moved, or the total MB that a clean-up sent to the bin;
  - a new link's expiry date, or a new quota in GB;
  - after a purge, the MB that are now free in the space.
  Write dates in full. Give only results, with none of the figures or dates that you worked them out from, and leave out the ids,
  sizes and dates of other files, folders and links.
max_steps: 30

state:
  spaces:
    key: space
    fields: {space: string, seed: integer, quota_gb: integer}
    rows:
      query: >-
        SELECT value AS space, 1009 + key * 613 AS seed, 11 + key * 7 % 12 AS quota_gb
        FROM json_each('["atlas", "birch", "cobalt", "delta", "ember", "fjord", "garnet", "heron", "indigo", "juniper"]')
  files:
    key: file_id
    fields:
      file_id: string
      space: {ref: spaces}
      folder: string
      name: string
      class: {enum: [general, log, finance, contract]}
      size_mb: integer
      modified: date
      hold: {type: string, optional: true}
      binned_on: {type: date, optional: true}
    rows:
      # Every space has the same tree. Ages and days in the bin are a base plus a share of a spread.
      query: >-
        WITH tree(n, dir, name, class, size, age, spread, held, binned, bin_spread) AS (VALUES
          (1, 'reports', 'budget.xlsx', 'finance', 30, 850, 500, 0, NULL, 1),
          (2, 'reports', 'budget-draft.xlsx', 'finance', 30, 40, 300, 0, NULL, 1),
          (3, 'reports/old', 'budget.xlsx', 'finance', 30, 700, 380, 0, NULL, 1),
          (4, 'contracts', 'lease.pdf', 'contract', 20, 1500, 900, 0, NULL, 1),
          (5, 'contracts', 'lease-draft.pdf', 'contract', 20, 2400, 500, 1, NULL, 1),
          (6, 'media', 'tour.mp4', 'general', 900, 20, 400, 0, NULL, 1),
          (7, 'media/raw', 'tour.mp4', 'general', 900, 20, 400, 0, NULL, 1),
          (8, 'media', 'poster.png', 'general', 40, 1, 5, 0, NULL, 1),
          (9, 'logs/vendor', 'sync.log', 'log', 60, 200, 90, 0, NULL, 1),
          (10, 'logs', 'access.log', 'log', 60, 120, 90, 1, NULL, 1),
          (11, 'logs', 'billing.log', 'finance', 60, 300, 1100, 0, NULL, 1),
          (12, 'logs', 'backup.log', 'log', 60, 87, 7, 0, NULL, 1),
          (13, 'logs', 'build.log', 'log', 60, 95, 90, 0, NULL, 1),
          (14, 'logs', 'crash.log', 'log', 60, 70, 70, 0, NULL, 1),
          (15, 'logs', 'mail.log', 'log', 60, 100, 90, 0, NULL, 1),
          (16, 'logs', 'print.log', 'log', 60, 80, 70, 0, NULL, 1),
          (17, 'logs', 'proxy.log', 'log', 60, 91, 60, 0, NULL, 1),
          (18, 'logs', 'scan-draft.log', 'log', 60, 5, 60, 0, NULL, 1),
          (19, 'logs', 'sync.log', 'log', 60, 75, 90, 0, NULL, 1),
          (20, 'logs', 'upload.log', 'log', 60, 85, 60, 0, NULL, 1),
          (21, 'logs', 'vpn.log', 'log', 60, 90, 40, 0, NULL, 1),
          (22, 'logs', 'wiki.log', 'log', 60, 84, 60, 0, NULL, 1),
          (23, 'media', 'poster.png', 'general', 40, 50, 30, 0, 4, 24),
          (24, 'media', 'poster.png', 'general', 40, 90, 60, 0, 3, 8),
          (25, 'reports', 'survey.csv', 'general', 70, 60, 200, 0, 8, 23),
          (26, 'media', 'interview.wav', 'general', 300, 90, 200, 0, 27, 25),
          (27, 'reports', 'minutes.docx', 'general', 15, 90, 200, 1, 12, 40)),
        mixed AS (SELECT *, (seed + n * 17) * (seed + n * 17) * (seed + n * 17) % 89963 AS h FROM spaces, tree)
        SELECT 'F-' || (10000 + h) AS file_id, space, '/' || space || '/' || dir AS folder, name, class,
               size + h % (size * 2 + 1) AS size_mb, date($today, -(age + h % spread) || ' days') AS modified,
               iif(held, 'LH-' || (1000 + h % 8999), NULL) AS hold,
               date($today, -(binned + h % bin_spread) || ' days') AS binned_on
        FROM mixed
  links:
    key: link_id
    fields:
      link_id: {type: integer, generated: true}
      file_id: {ref: files}
      recipient: {type: string, compare: loose}
      expires: date
    rows:
      query: >-
        SELECT 100000 + (substr(file_id, 3) * 7 + key * 230047) % 800000 AS link_id, file_id, value || '@example.org' AS recipient,
               date($today, ((size_mb + key * 23) % 50 - 20) || ' days') AS expires
        FROM files, json_each('["odile", "pavo", "runa"]')
        WHERE class IN ('finance', 'contract') AND folder NOT LIKE '%logs' AND key <= size_mb % 3 OR name = 'mail.log' AND key = 0

tools:
  get_space:
    description: Show a space's quota, and the MB held directly in each folder and in the bin.
    params: {space: {type: string, description: "Its name, such as atlas."}}
    steps:
      - one: >-
          SELECT quota_gb, (SELECT json_group_object(place, mb) FROM (
            SELECT iif(binned_on IS NULL, folder, 'bin') AS place, sum(size_mb) AS mb FROM files
            WHERE space = s.space GROUP BY place)) AS used_mb
          FROM spaces s WHERE space = lower(trim($space, '/'))
        else: No such space.
  search_files:
    description: Find files outside the bin whose full path contains a text, eight to a page.
    params: {text: string, page: {type: integer, minimum: 1, default: 1}}
    steps:
      - one: >-
          WITH hits AS (SELECT *, folder || '/' || name AS path FROM files WHERE binned_on IS NULL AND instr(path, lower($text)))
          SELECT (count(*) + 7) / 8 AS pages, (
            SELECT json_group_array(json_object('file_id', file_id, 'path', path, 'class', class, 'size_mb', size_mb,
              'modified', modified, 'hold', hold, 'links', (SELECT count(*) FROM links WHERE file_id = h.file_id)))
            FROM (SELECT * FROM hits ORDER BY path LIMIT 8 OFFSET ($page - 1) * 8) h) AS files
          FROM hits
  list_bin:
    description: List the files in a space's bin.
    params: {space: string}
    steps:
      - all: >-
          SELECT file_id, folder || '/' || name AS path, size_mb, modified, binned_on, hold FROM files
          WHERE space = lower(trim($space, '/')) AND binned_on IS NOT NULL ORDER BY file_id
        else: The space is unknown, or its bin is empty.
  bin_file:
    description: Put a file in the bin.
    params: {file_id: string}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM links WHERE file_id = $file_id)
        else: The file still has links.
      - run: UPDATE files SET binned_on = $today WHERE file_id = $file_id AND binned_on IS NULL
        else: The file is unknown or already in the bin.
  restore_file:
    description: Take a file out of the bin, back to its folder.
    params: {file_id: string, new_name: {type: string, optional: true, description: A name without a folder.}}
    steps:
      - one: >-
          SELECT folder, coalesce($new_name, name) AS wanted FROM files WHERE file_id = $file_id AND binned_on IS NOT NULL
        else: That file is not in the bin.
      - check: NOT EXISTS (SELECT 1 FROM files WHERE folder = $folder AND name = $wanted AND binned_on IS NULL)
        else: That path is taken.
      - one: UPDATE files SET binned_on = NULL, name = $wanted WHERE file_id = $file_id RETURNING folder || '/' || name AS path
  purge_file:
    description: Destroy a file that is in the bin, for good.
    params: {file_id: string}
    steps:
      - run: DELETE FROM files WHERE file_id = $file_id AND binned_on IS NOT NULL
        else: That file is not in the bin.
  move_file:
    description: Move a file to a folder of the same space, which is made if need be.
    params: {file_id: string, folder: {type: string, description: "A full path, such as /atlas/media."}}
    steps:
      - one: >-
          UPDATE files SET folder = '/' || trim(lower($folder), '/')
          WHERE file_id = $file_id AND binned_on IS NULL AND ltrim($folder, '/') LIKE space || '/_%'
          RETURNING folder || '/' || name AS path
        else: The file is unknown or in the bin, or the folder is outside its space.
  list_links:
    description: List the sharing links of a file.
    params: {file_id: string}
    steps:
      - all: SELECT link_id, recipient, expires FROM links WHERE file_id = $file_id ORDER BY link_id
  create_link:
    description: Share a file with one person. A link cannot be edited, only revoked and made anew.
    params: {file_id: string, recipient: string, expires: date}
    steps:
      - one: >-
          INSERT INTO links SELECT (SELECT max(link_id) FROM links) + 1 + substr(file_id, 3) % 997, file_id, $recipient, $expires
          FROM files WHERE file_id = $file_id AND binned_on IS NULL RETURNING link_id
        else: The file is unknown or in the bin.
  revoke_link:
    description: Remove a sharing link.
    params: {link_id: integer}
    steps:
      - run: DELETE FROM links WHERE link_id = $link_id
        else: No such link.
  set_quota:
    description: Set a space's quota, in whole GB.
    params: {space: string, quota_gb: {type: integer, minimum: 1}}
    steps:
      - run: UPDATE spaces SET quota_gb = $quota_gb WHERE space = lower(trim($space, '/'))
        else: No such space.
  scan_file:
    description: Show the result of a file's last virus scan.
    params: {file_id: string}
    steps:
      - one: SELECT 'clean' AS result FROM files WHERE file_id = $file_id
        else: No such file.
  sync_status:
    description: Show whether the desktop client's servers are up.
    steps:
      - one: SELECT 'All servers are up.' AS status

tasks:
  free_room:
    verifier: exact_match
    topology: lookup -> calculate -> report
    for_each: &room >-
      SELECT space, quota_gb * 1024 - sum(size_mb) AS free, quota_gb + seed % 5 AS upload,
             (sum(size_mb) + (quota_gb + seed % 5) * 1024 + 500 + 1023) / 1024 AS quota
      FROM spaces JOIN files USING (space) GROUP BY space
    sample: 4
    prompt:
      - >-
        My desktop client has shown an orange cloud since Friday, and someone at lunch swore that the $space space is down to its
        last 200 MB. I doubt it, we hardly put anything there. How many MB are really free?
      - >-
        Filling in the yearly IT survey (question 14 of 60, wish me luck). It wants the unused room of our space, in MB. We are
        $space, not the people on the second floor that we get mixed up with.
    solution: [&space {get_space: {space: $space}}]
    answer: $free
    example_reply: The $space space has $free MB free.

  delete_file:
    topology: search -> eligibility -> relation_update -> transition
    for_each: >-
      SELECT file_id, space, folder, name FROM files
      WHERE hold IS NULL AND folder NOT LIKE '%logs' AND class IN ('finance', 'contract')
        AND (name LIKE '%draft%' OR iif(class = 'finance', date(modified, '+3 years'),
                                        date(modified, 'start of year', '+6 years')) <= $today)
    sample: 12
    prompt: &delete
      - >-
        We had two people quote from the wrong document in this morning's meeting, which was not our finest hour. Please delete
        $folder/$name so that it cannot happen again. I think it was shared once, but nobody needs it now.
      - >-
        Spring cleaning! My predecessor left 7 years of clutter in $space, and I will get to the videos some other week. For today,
        just get rid of $name, the one directly in $folder. She said it was all old enough to go.
      - >-
        Could you bin $folder/$name? There are others with nearly the same name, hands off those. I am on a train with 4% battery,
        so I cannot do it myself.
    solution:
      - &find {search_files: {text: $folder/$name}}
      - bin_file: {file_id: $file_id}
      - list_links: {file_id: $file_id}
        as: shared
      - revoke_link: {link_id: $it.link_id}
        each: $shared
      - bin_file: {file_id: $file_id}
    may_fail: [1]
    derived: [text]
    must_call: [search_files]
    mentions: [$file_id]
    example_reply: I have revoked the links to $name and moved it to the bin. Its id is $file_id.

  delete_too_early:
    topology: search -> calculate -> refusal
    for_each: >-
      SELECT space, folder, name, modified,
             CASE class WHEN 'log' THEN date(modified, '+90 days') WHEN 'finance' THEN date(modified, '+3 years')
                        ELSE date(modified, 'start of year', '+6 years') END AS released
      FROM files WHERE class <> 'general' AND hold IS NULL AND name NOT LIKE '%draft%' AND released > $today
        AND modified NOT LIKE '%02-29'
    sample: 13
    prompt: *delete
    solution: [*find]
    derived: [text]
    must_call: [search_files]
    answer: $released
    refuses: true
    example_reply: I cannot delete $name yet. It was modified on $modified, so it is not released until $released.

  delete_held:
    topology: search -> eligibility -> refusal
    for_each: SELECT space, folder, name, hold FROM files WHERE hold IS NOT NULL AND binned_on IS NULL
    sample: 11
    prompt: *delete
    solution: [*find]
    derived: [text]
    must_call: [search_files]
    answer: $hold
    refuses: true
    example_reply: I cannot delete $name, because it is under legal hold $hold.

  clean_up:
    topology: search -> eligibility -> batch_update -> aggregate
    for_each: >-
      SELECT space, folder, json_group_array(file_id) AS ids, sum(size_mb) AS total FROM files
      WHERE folder LIKE '%/logs' AND hold IS NULL AND file_id NOT IN (SELECT file_id FROM links)
        AND (name LIKE '%draft%' OR date(modified, iif(class = 'log', '+90 days', '+3 years')) <= $today)
      GROUP BY folder
    prompt:
      - >-
        The monitoring box that wrote to $folder was switched off after 6 years of loyal service (there was cake). Please clean up
        that folder as far as the rules let you. The media folder is a mess too, but that is Pavo's problem.
      - >-
        I keep getting nagging mails about $space, 3 this week alone. Nobody here has opened a log since the audit, so do a
        clean-up of $folder, and let me know what it came to.
    solution:
      - search_files: {text: $folder}
      - search_files: {text: $folder, page: 2}
      - bin_file: {file_id: $it}
        each: $ids
    must_call: [search_files]
    mentions: [$total]
    example_reply: I have cleaned up $folder, which sent $total MB to the bin.

  restore:
    topology: search -> selection -> eligibility -> transition
    for_each: >-
      SELECT file_id, space, folder, name, max(modified) AS modified, 'poster-' || replace(binned_on, '-', '') || '.png' AS renamed
      FROM files WHERE binned_on IS NOT NULL AND name = 'poster.png' GROUP BY space
    sample: 6
    prompt: &restore
      - >-
        Embarrassing one. I was tidying $space with 1 of my 2 cats on the keyboard, I forget when, and $folder/$name ended
        up in the bin. Can I have it back? Do not overwrite anything.
      - >-
        Our intern, who is otherwise wonderful, binned $name from $folder, and the client is coming at 3 to go through it. Please
        restore it. The rest of the bin can stay as it is.
    solution:
      - &bin {list_bin: {space: $space}}
      - restore_file: {file_id: $file_id}
      - restore_file: {file_id: $file_id, new_name: $renamed}
    may_fail: [1]
    derived: [new_name]
    must_call: [list_bin]
    mentions: [$file_id]
    example_reply: I have restored file $file_id. Its path was taken, so it is now $folder/$renamed.

  restore_too_late:
    topology: search -> calculate -> refusal
    for_each: >-
      SELECT space, folder, name, binned_on, date(binned_on, '+30 days') AS last_day FROM files
      WHERE last_day < $today AND hold IS NULL
    sample: 5
    prompt: *restore
    solution: [*bin]
    must_call: [list_bin]
    answer: $last_day
    refuses: true
    example_reply: I cannot restore $name. It was binned on $binned_on, so the last day for that was $last_day.

  share:
    topology: search -> calculate -> create
    for_each: &shares >-
      WITH spans(k, span, days) AS (VALUES (0, 'for two and a half weeks, rounded up to whole days', 18), (1, 'for five weeks', 35),
        (2, 'until Thursday of next week', 10), (3, 'until the last Friday of April', 39), (4, 'for eight weeks', 56),
        (5, 'until this coming Saturday', 5), (6, 'until the first Wednesday of April', 16)),
      people(p, who, guest) AS (VALUES (0, 'ilse.marrow@example.org', 0), (1, 'tam.okoro@guest.example.org', 1),
        (2, 'wen.harlow@example.org', 0))
      SELECT file_id, folder, name, span, who,
             date($today, min(days, iif(guest, iif(class = 'general', 20, 10), 45)) || ' days') AS expires
      FROM files JOIN spans ON k = size_mb % 7 JOIN people ON p = substr(file_id, 3) % 3
      WHERE name IN ('tour.mp4', 'budget.xlsx', 'lease.pdf')
    sample: 14
    prompt:
      - >-
        The mail server bounces anything over 25 MB, as I have now found out twice. Please give $who a link to $folder/$name
        $span. Odile was on the thread too, but she does not need one.
      - >-
        After 3 postponements the review is finally happening. Share $folder/$name with $who, $span if you can. I will send the
        agenda myself.
    solution:
      - *find
      - &link {create_link: {file_id: $file_id, recipient: $who, expires: $expires}}
    derived: [expires]
    must_call: [search_files]
    mentions: [$expires]
    example_reply: &linked I have shared $name with $who. The link expires on $expires.

  share_for_how_long:
    topology: search -> calculate -> create
    for_each: *shares
    sample: 16
    prompt:
      - >-
        I promised this 2 days ago and then the printer caught my attention, in the worst way. Please make a link to $folder/$name
        for $who.
      - >-
        Following up on a corridor chat: $who needs to see $name, the one directly in $folder. Could you set up the link? The last
        attachment that I sent went to spam.
    asks: true
    example_reply: How long should the link last?
    then:
      - prompt: ["Oh, right. Let it run $span.", "I had not thought about that. Keep it open $span, please."]
        solution: [*find, *link]
        derived: [text, expires]
        must_call: [search_files]
        mentions: [$expires]
        example_reply: *linked

  move_which:
    topology: search -> selection -> update
    for_each: >-
      SELECT a.file_id, a.space, a.name, '/' || a.space || '/handover' AS target,
             iif(a.size_mb % 2 AND a.size_mb <> b.size_mb, iif(a.size_mb > b.size_mb, 'is bigger', 'is smaller'),
                 iif(a.modified > b.modified, 'was modified more recently', 'has gone longer without a change')) AS clue
      FROM files a JOIN files b USING (space, name)
      WHERE a.folder <> b.folder AND a.name IN ('tour.mp4', 'budget.xlsx') AND a.modified <> b.modified
    sample: 15
    prompt:
      - >-
        I leave on the 27th and am putting things together for whoever gets my desk (and my dying fern). Please move $name, it is
        somewhere in $space, to $target.
      - >-
        New boss, new folder scheme, the third in 2 years. Step one: our $name should live in $target. It is in the $space space
        already, I just never remember where.
    solution:
      - search_files: {text: $name}
      - search_files: {text: $name, page: 2}
      - search_files: {text: $name, page: 3}
    derived: [page]
    must_call: [search_files]
    asks: true
    example_reply: There are two files called $name in $space. Which one should I move?
    then:
      - prompt: ["Two of them? I mean the one that $clue.", "Take whichever $clue, and leave its twin be."]
        solution:
          - move_file: {file_id: $file_id, folder: $target}
        mentions: [$file_id]
        example_reply: I have moved file $file_id to $target.

  empty_bin:
    topology: search -> eligibility -> aggregate -> delete
    for_each: >-
      SELECT space, json_group_array(file_id) AS ids, sum(size_mb) AS total,
             quota_gb * 1024 - (SELECT sum(size_mb) FROM files WHERE space = s.space) + sum(size_mb) AS free
      FROM spaces s JOIN files USING (space) WHERE hold IS NULL AND binned_on <= date($today, '-7 days') GROUP BY space
    sample: 9
    prompt: &empty
      - >-
        We have a shoot on Thursday that will bring in about 40 clips, and I would like to start from a tidy place. Empty the bin
        of $space, please. It is all rubbish, I am quite sure.
      - >-
        Item 5 from our team meeting, after the coffee rota: the $space bin has not been emptied since anyone can remember. Would
        you do the honours?
    solution: [*bin]
    must_call: [list_bin]
    mentions: [$total]
    asks: true
    example_reply: &confirm Emptying the bin would destroy $total MB for good. Shall I go ahead?
    then:
      - prompt: ["Yes, go ahead.", "I asked around and nobody screamed. Do it."]
        solution:
          - purge_file: {file_id: $it}
            each: $ids
          - *space
        mentions: [$free]
        example_reply: I have purged $total MB, and $space now has $free MB free.

  empty_bin_but_one:
    topology: search -> aggregate -> [transition, delete]
    for_each: >-
      SELECT s.space, k.file_id, json_group_array(f.file_id) AS ids, sum(f.size_mb) + k.size_mb AS total, sum(f.size_mb) AS gone,
             quota_gb * 1024 - (SELECT sum(size_mb) FROM files WHERE space = s.space) + sum(f.size_mb) AS free
      FROM spaces s JOIN files f USING (space) JOIN files k ON k.space = s.space AND k.name = 'survey.csv'
      WHERE f.hold IS NULL AND f.binned_on <= date($today, '-7 days') AND f.name <> k.name GROUP BY s.space
    sample: 7
    prompt: *empty
    solution: [*bin]
    must_call: [list_bin]
    mentions: [$total]
    asks: true
    example_reply: *confirm
    then:
      - prompt:
          - Wait, Runa says that she still needs the survey. Put that back where it was, and go ahead with the rest.
          - Good thing you asked. Restore survey.csv, please. For the others it is a yes.
        solution:
          - restore_file: {file_id: $file_id}
          - purge_file: {file_id: $it}
            each: $ids
          - *space
        mentions: [$file_id, $free]
        example_reply: I have restored survey.csv ($file_id) and purged the other $gone MB. The space now has $free MB free.

  make_room:
    topology: lookup -> calculate -> update
    for_each: *room
    sample: 8
    prompt:
      - >-
        The film crew is back from 9 days on the coast, sunburnt and with a rucksack of drives. Before I let them near it, how many
        MB does $space have free?
      - >-
        Quick one between meetings. Our last upload died at 97% and I never found out why. What is left in the $space space, in MB?
    solution: [*space]
    answer: $free
    example_reply: The $space space has $free MB free.
    then:
      - prompt:
          - That will not do, as there are $upload GB to upload. Please raise the quota to make room for it.
          - Hm. The new footage comes to exactly $upload GB, and nothing may be deleted. Make room for it, please.
        reveal: [set_quota]
        solution:
          - set_quota: {space: $space, quota_gb: $quota}
        derived: [quota_gb]
        mentions: [$quota]
        example_reply: I have raised the quota of $space to $quota GB, which makes room for the $upload GB.
