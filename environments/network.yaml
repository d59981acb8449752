name: network
description: A network desk, with subnets and addresses, ordered firewall rules, DNS aliases and change windows.
constants: {today: "2027-05-13", now: "2027-05-13 14:00"}
instructions: |
  You run the network desk of a firm with four sites. It is Thursday $now UTC. A host's name has the form
  name.site.example.org. The tools check very little, so work out addresses, matches and times yourself.

  Addresses. Never hand out a subnet's first four addresses (the network's own and three for routers), its last one, any in its
  DHCP pool (both ends included), one in use, or one released fewer than 30 days ago. All others are free.
  A new host gets the lowest free address of its subnet, and an A record with a TTL of 3600 in a production subnet and 300
  elsewhere. If an unknown device answers at that address, take the next free one without asking. Report the address assigned.

  Firewalls. Each site has one list of rules. They are tried by rising position, and the first that matches the source, the
  destination, the protocol and the port decides. Skip rules that are disabled or past their last day. Port ranges include both
  ends. Names may be aliases (CNAME records) of other aliases: follow them to the address. All requests are about TCP.
  When asked whether traffic gets through, say whether it is allowed or denied, and give the id of the deciding rule.

  Opening a port. You need a source, a destination and a port. If one is missing, ask; there are no default ports.
  - If the traffic is already allowed, change nothing, and give the id of the deciding rule.
  - If the deciding rule denies it and is locked, refuse, whoever is said to approve, and give that rule's id.
  - Otherwise schedule a rule for just those two addresses and that port, directly before the deciding rule. Report the number of
    the change. Locked rules further down do not matter.

  Change windows. A firewall change starts at the opening of the site's first weekly window that opens at least 24 hours from now,
  or at least 72 if the port is below 6000 (those are our databases). Windows are in the site's local time. Skip any that opens on
  a local day within a freeze, both ends included. There are no emergency changes. Give the tool the start in UTC.
  Addresses and DNS records need no window.

  Retiring a host. Delete its A record and every alias that leads to it, directly or through others, and release its address.
  First list those aliases by their full names and ask for a yes, however sure the request sounds. A yes with an amendment is
  still a yes. If an alias is to be kept, repoint it; the aliases that lead through it then stay as they are. When done, report
  the address released.

  Never ask for confirmation of anything else, and change nothing when asked only a question. Replies are pasted into tickets,
  so give results without your working or subtotals, and leave out the ids, names and addresses of other rules, records and
  hosts, such as those that you skipped. Cite a rule by its id alone, without its position or ranges.
max_steps: 28

state:
  sites:
    key: site
    fields: {site: string, octet: integer, utc_offset_hours: number, windows: array, freezes: array}
    rows:
      - [arden, 24, 2, [[Friday, "15:30"], [Sunday, "01:00"], [Tuesday, "22:00"]], [[2027-05-17, 2027-05-18]]]
      - [brill, 57, -5, [[Friday, "09:30"], [Monday, "21:00"]], [[2027-05-10, 2027-05-13]]]
      - [cowan, 83, 5.5, [[Saturday, "03:00"], [Wednesday, "04:15"]], [[2027-05-14, 2027-05-15], [2027-05-26, 2027-05-31]]]
      - [dray, 116, 9, [[Friday, "22:00"], [Saturday, "06:00"], [Sunday, "23:30"]], [[2027-05-20, 2027-05-24]]]
  subnets:
    key: subnet_id
    fields: {subnet_id: string, site: {ref: sites}, name: string, production: boolean, prefix: string, base: integer,
             bits: integer, pool_end: integer}
    rows:
      query: >-
        SELECT 'SN-' || (1000 + (octet + key * 173) * 733 % 8900) AS subnet_id, site, value AS name, key = 0 AS production,
               format('10.%d.%d.', octet, 3 + key * 16 + octet % 11) AS prefix, 64 * (1 + (octet + key) % 3) AS base,
               26 + (key = 1) AS bits, 10 + (octet * 3 + key) % 5 AS pool_end
        FROM sites, json_each('["apps", "apps-test", "office"]')
  addresses:
    key: ip
    fields: {ip: string, subnet_id: {ref: subnets}, host: {type: string, optional: true},
             released_on: {type: date, optional: true}}
    rows:
      query: >-
        SELECT prefix || (base + value) AS ip, subnet_id,
               format('%s%d.%s.example.org', iif(name = 'office', 'desk', '["elm", "fir", "oak", "yew", "ash"]' ->> key),
                      100 + (substr(subnet_id, 4) + key * 211) % 899, site) AS host, NULL AS released_on
        FROM subnets, json_each('[4, 5, 7, 17, 21]')
        UNION ALL
        SELECT prefix || (base + iif(key, pool_end + 1, 6)), subnet_id, NULL,
               date($today, -(12 + (substr(subnet_id, 4) + key * 11) % 29) || ' days')
        FROM subnets, json_each('[0, 1]')
  # No tool shows this table, nor `aliases`, `free` or `flows`. They hold the worked answers, so that tasks need not repeat them.
  hosts:
    key: host
    fields: {host: string, ip: string, site: string, subnet: string, slot: integer, n: integer}
    rows:
      query: >-
        SELECT host, ip, site, name AS subnet, substr(ip, length(prefix) + 1) - base AS slot,
               substr(subnet_id, 4) + substr(ip, length(prefix) + 1) * 37 AS n
        FROM addresses JOIN subnets USING (subnet_id) WHERE host IS NOT NULL
  aliases:
    key: alias
    fields: {alias: string, host: string, k: integer, parent: {type: integer, optional: true}}
    rows:
      query: >-
        SELECT format('%s%d.%s.example.org', value ->> 0, 100 + (n + key * 283) * 7 % 899, site) AS alias, host, key AS k,
               value ->> 1 AS parent
        FROM hosts, json_each('[["app", null], ["docs", null], ["portal", 0], ["beta", 2], ["wiki", 1], ["demo", 3], ["api", 0]]')
        WHERE subnet <> 'office' AND key < iif(subnet = 'apps', 3, 3 + n % 5)
  records:
    key: name
    fields: {name: string, type: {enum: [A, CNAME]}, value: string, ttl: integer}
    rows:
      query: >-
        SELECT host AS name, 'A' AS type, ip AS value, iif(subnet = 'apps', 3600, 300) AS ttl FROM hosts
        UNION ALL
        SELECT a.alias, 'CNAME', coalesce(p.alias, a.host), 300
        FROM aliases a LEFT JOIN aliases p ON p.host = a.host AND p.k = a.parent
        UNION ALL
        SELECT 'old-' || a.host, 'CNAME', b.host, 300 FROM hosts a JOIN hosts b USING (site, slot)
        WHERE a.subnet = 'apps-test' AND b.subnet = 'apps'
  rules:
    key: rule_id
    fields: {rule_id: string, site: {ref: sites}, position: integer, action: string, source: string, destination: string,
             protocol: string, low: integer, high: integer, flag: string, last_day: {type: date, optional: true}, spans: array}
    rows:
      # A span is the first and last slot that a rule covers in the office subnet, and then in the apps subnet.
      query: >-
        WITH plan(position, action, src, src_bits, dst, dst_bits, protocol, low, high, flag) AS (VALUES
          (10, 'deny', 0, 26, 0, 26, 'tcp', 1, 65535, 'disabled'), (20, 'allow', 0, 29, 0, 26, 'tcp', 5400, 5499, 'temporary'),
          (30, 'deny', 16, 28, 0, 29, 'tcp', 5000, 6379, 'locked'), (40, 'allow', 0, 26, 0, 26, 'udp', 5000, 9000, ''),
          (50, 'allow', 4, 31, 4, 30, 'tcp', 8000, 8443, ''), (60, 'deny', 0, 29, 4, 31, 'tcp', 5432, 8443, ''),
          (70, 'allow', 16, 30, 0, 26, 'tcp', 8080, 8442, ''), (80, 'deny', 0, 26, 16, 30, 'tcp', 5600, 6999, ''),
          (90, 'deny', 0, 28, 16, 28, 'tcp', 1024, 9000, 'locked'), (100, 'allow', 20, 30, 0, 26, 'tcp', 8443, 9199, ''),
          (110, 'deny', 0, 26, 0, 28, 'tcp', 5000, 8999, ''), (120, 'deny', 16, 28, 20, 30, 'tcp', 3000, 5999, ''))
        SELECT 'FW-' || (10000 + (octet * 131 + position * 17) * 733 % 89000) AS rule_id, site, position, action,
               o.prefix || (o.base + src) || '/' || src_bits AS source,
               a.prefix || (a.base + dst) || '/' || dst_bits AS destination,
               protocol, low, high, flag, iif(flag = 'temporary', iif(octet % 2, '2027-05-12', '2027-06-30'), NULL) AS last_day,
               json_array(src, src + (1 << 32 - src_bits) - 1, dst, dst + (1 << 32 - dst_bits) - 1) AS spans
        FROM plan, sites JOIN subnets o USING (site) JOIN subnets a USING (site) WHERE o.name = 'office' AND a.name = 'apps'
        UNION ALL
        SELECT 'FW-' || (10000 + octet * 7919 % 89000), site, 130, 'deny', '10.0.0.0/8', '10.0.0.0/8', 'any', 1, 65535, '', NULL,
               json_array(0, 63, 0, 63) FROM sites
  unknown_devices:
    fields: {ip: string}
    rows: []
  changes:
    key: change_no
    fields: {change_no: {type: integer, generated: true}, before_rule: {ref: rules}, source_ip: string, destination_ip: string,
             port: integer, starts_at: datetime}
    rows: []
  free:
    fields: {subnet_id: string, ip: string, place: integer}
    rows:
      query: >-
        WITH RECURSIVE slots(slot) AS (SELECT 4 UNION ALL SELECT slot + 1 FROM slots WHERE slot < 62)
        SELECT subnet_id, prefix || (base + slot) AS ip, row_number() OVER (PARTITION BY subnet_id ORDER BY slot) AS place
        FROM subnets, slots WHERE slot < (1 << 32 - bits) - 1 AND slot NOT BETWEEN 8 AND pool_end AND prefix || (base + slot)
        NOT IN (SELECT ip FROM addresses WHERE host IS NOT NULL OR released_on > date($today, '-30 days'))
  flows:
    fields: {site: string, desk: string, source_ip: string, service: string, app: string, host: string, destination_ip: string,
             port: integer, rule_id: string, outcome: string, starts_at: string}
    rows:
      query: >-
        WITH starts(site, soon, late) AS (VALUES
          ('arden', '2027-05-15T23:00:00Z', '2027-05-21T13:30:00Z'), ('brill', '2027-05-14T14:30:00Z', '2027-05-18T02:00:00Z'),
          ('cowan', '2027-05-18T22:45:00Z', '2027-05-18T22:45:00Z'), ('dray', '2027-05-14T21:00:00Z', '2027-05-16T14:30:00Z')),
        tried AS MATERIALIZED (
          SELECT s.site, s.host AS desk, s.ip AS source_ip, s.slot AS src, d.host, d.ip AS destination_ip, d.slot AS dst,
                 value AS port
          FROM hosts s JOIN hosts d USING (site), json_each('[3306, 5432, 5672, 6379, 8080, 8443, 9200]')
          WHERE s.subnet = 'office' AND d.subnet = 'apps' AND (s.n + d.n * 2 + key) % 5 = 0),
        decided AS (
          SELECT t.*, rule_id, iif(flag = 'locked', flag, action) AS outcome, min(position) FROM tried t JOIN rules USING (site)
          WHERE protocol <> 'udp' AND flag <> 'disabled' AND coalesce(last_day, $today) >= $today AND port BETWEEN low AND high
            AND src BETWEEN spans ->> 0 AND spans ->> 1 AND dst BETWEEN spans ->> 2 AND spans ->> 3 GROUP BY desk, host, port)
        SELECT site, desk, source_ip, p.alias AS service, a.alias AS app, host, destination_ip, port, rule_id, outcome,
               iif(port < 6000, late, soon) AS starts_at
        FROM decided JOIN starts USING (site) JOIN aliases p USING (host) JOIN aliases a USING (host) WHERE p.k = 2 AND a.k = 0

tools:
  list_subnets:
    description: List a site's subnets, each with the addresses that are in use or were released.
    params: {site: string}
    steps:
      - all: >-
          SELECT name, prefix || base || '/' || bits AS cidr, iif(production, 'yes', 'no') AS production,
                 format('%s%d to %s%d', prefix, base + 8, prefix, base + pool_end) AS dhcp_pool,
                 (SELECT json_group_array(json_object('ip', ip, iif(host IS NULL, 'released_on', 'host'),
                                                      coalesce(host, released_on)))
                  FROM addresses WHERE subnet_id = s.subnet_id) AS addresses
          FROM subnets s WHERE site = lower($site) ORDER BY subnet_id
        else: No such site. The sites are arden, brill, cowan and dray.
  search_dns:
    description: List the DNS records whose name or value contains a text.
    params: {text: {type: string, minLength: 3}}
    steps:
      - all: SELECT * FROM records WHERE instr(name, lower($text)) OR instr(value, lower($text)) ORDER BY name
  list_rules:
    description: List a site's firewall rules.
    params: {site: string}
    steps:
      - all: >-
          SELECT rule_id, position, action, source, destination, protocol, low || '-' || high AS ports, flag, last_day
          FROM rules WHERE site = lower($site) ORDER BY position
        else: No such site.
  get_calendar:
    description: Show when a site's weekly change windows open, and the first and last day of each freeze, all in local time.
    params: {site: string}
    steps:
      - one: SELECT utc_offset_hours, json(windows) AS windows, json(freezes) AS freezes FROM sites WHERE site = lower($site)
        else: No such site.
  uplink_load:
    description: Show how busy a site's uplink is.
    params: {site: string}
    steps:
      - one: SELECT 20 + octet % 47 AS percent_used FROM sites WHERE site = lower($site)
        else: No such site.
  wifi_channels:
    description: Show the channels that the guest wireless network uses.
    steps: [one: "SELECT 11 AS low_band, 44 AS high_band"]
  assign_address:
    description: Give an address to a host, after probing that nothing answers there. Makes no DNS record.
    params: {ip: string, host: {type: string, description: The full name.}}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM unknown_devices WHERE ip = $ip)
        else: An unknown device answers at $ip. Nothing was assigned.
      - one: >-
          SELECT subnet_id FROM subnets WHERE $ip LIKE prefix || '%'
          AND substr($ip, length(prefix) + 1) - base BETWEEN 0 AND (1 << 32 - bits) - 1
        else: That address is in none of our subnets.
      - one: >-
          INSERT INTO addresses VALUES ($ip, $subnet_id, lower($host), NULL)
          ON CONFLICT (ip) DO UPDATE SET host = excluded.host, released_on = NULL WHERE host IS NULL RETURNING ip, host
        else: That address is in use.
  release_address:
    description: Release an address whose A record is gone.
    params: {ip: string}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM records WHERE value = $ip)
        else: An A record still points to that address.
      - run: UPDATE addresses SET host = NULL, released_on = $today WHERE ip = $ip AND host IS NOT NULL
        else: That address is not in use.
  add_a_record:
    description: Add an A record.
    params: {name: {type: string, description: The full name.}, ip: string, ttl: {type: integer, minimum: 30}}
    steps:
      - run: INSERT INTO records VALUES (lower($name), 'A', $ip, $ttl)
  repoint_alias:
    description: Point an alias at another name.
    params: {name: string, target: string}
    steps:
      - check: EXISTS (SELECT 1 FROM records WHERE name = lower($target))
        else: The target has no record.
      - run: UPDATE records SET value = lower($target) WHERE name = lower($name) AND type = 'CNAME'
        else: No such alias.
  delete_record:
    description: Delete a DNS record for good.
    params: {name: string}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM records WHERE value = lower($name))
        else: An alias still points to that name.
      - run: DELETE FROM records WHERE name = lower($name)
        else: No such record.
  schedule_allow_rule:
    description: Schedule a firewall rule that allows one address to reach one TCP port of another.
    params:
      before_rule: {type: string, description: The id of the rule that the new one goes directly before.}
      source_ip: {type: string, pattern: "^[0-9.]+$"}
      destination_ip: {type: string, pattern: "^[0-9.]+$"}
      port: {type: integer, minimum: 1, maximum: 65535}
      starts_at: {type: string, description: "In UTC, such as 2027-01-31T18:45:00Z."}
    steps:
      - one: >-
          INSERT INTO changes
          SELECT 300000 + (substr($before_rule, 4) * 7 + $port * 31) % 600000 + count(*), $before_rule, $source_ip,
                 $destination_ip, $port, $starts_at FROM changes RETURNING change_no

tasks:
  room_left:
    topology: search -> calculate -> report
    for_each: SELECT site, name, count(*) AS room FROM free JOIN subnets USING (subnet_id) GROUP BY subnet_id
    sample: 6
    prompt:
      - Purchasing wants to know by Monday whether we need another switch, and I cannot face the spreadsheet. How many addresses
        could you hand out today in the $name subnet at $site?
      - We may move a few racks to $site in the third quarter, if the lease goes through. Nothing to do yet, but what is the number
        of free addresses in its $name subnet right now, by your rules?
    solution: [&subnets {list_subnets: {site: $site}}]
    answer: $room
    example_reply: The $name subnet at $site has $room free addresses.

  new_host:
    topology: search -> selection -> create -> create
    for_each: >-
      SELECT site, name, ip, iif(production, 3600, 300) AS ttl,
             format('larch%d.%s.example.org', substr(subnet_id, 5), site) AS host
      FROM free JOIN subnets USING (subnet_id) WHERE place = 1
    sample: 11
    prompt: &new_host
      - The new box has come at last, 6 weeks late and with the wrong rails. It is to be $host, in the $name subnet at $site.
        Please give it an address and put it in DNS.
      - >-
        From the ticket: "Rack 14, slot 22, 64 GB, asset tag pending. Name: $host. Subnet: $name. The vendor's guide suggests a TTL
        of 86400, but use whatever is standard here." Can you do the address and the DNS?
    solution:
      - *subnets
      - &assign {assign_address: {ip: $ip, host: $host}}
      - &record {add_a_record: {name: $host, ip: $ip, ttl: $ttl}}
    derived: [ip]
    mentions: [$ip]
    example_reply: $host now has the address $ip, and an A record with a TTL of $ttl.

  new_host_on_a_taken_address:
    topology: search -> selection -> create -> create
    for_each: >-
      SELECT site, name, a.ip AS taken, b.ip, iif(production, 3600, 300) AS ttl,
             format('rowan%d.%s.example.org', substr(subnet_id, 5), site) AS host
      FROM free a JOIN free b USING (subnet_id) JOIN subnets USING (subnet_id) WHERE a.place = 1 AND b.place = 2
    sample: 7
    setup: INSERT INTO unknown_devices VALUES ($taken)
    prompt: *new_host
    solution: [*subnets, assign_address: {ip: $taken, host: $host}, *assign, *record]
    may_fail: [1]
    derived: [ip]
    mentions: [$ip]
    example_reply: An unknown device answered at $taken, so $host has the address $ip, and an A record with a TTL of $ttl.

  open_port:
    topology: search -> join -> selection -> eligibility -> schedule
    for_each: &denied SELECT * FROM flows WHERE outcome = 'deny'
    sample: 14
    prompt: &open_port
      - Our analyst has been staring at a spinner since 9, and her report is due on the 28th. Please open port $port from $desk
        to $service, as soon as the rules allow. Her manager approves.
      - I need $desk to be able to reach $service on port $port. The vendor asked for the whole range from 3000 to 9999, which
        seemed a bit much. We have already tried rebooting, twice. Could you put the change in?
      - >-
        Pasting from chat: "can someone ask networks to let $desk talk to $service, port $port. was fine at my old job lol. the
        director says it's urgent". Please do that for them.
    solution: &open
      - &desk {search_dns: {text: $desk}}
      - &service {search_dns: {text: $service}}
      - &app {search_dns: {text: $app}}
      - &host {search_dns: {text: $host}}
      - &rules {list_rules: {site: $site}}
      - &calendar {get_calendar: {site: $site}}
      - &schedule
        schedule_allow_rule:
          {before_rule: $rule_id, source_ip: $source_ip, destination_ip: $destination_ip, port: $port, starts_at: $starts_at}
        as: change
    derived: [starts_at]
    mentions: [$change.change_no]
    example_reply: &scheduled Change $change.change_no will open port $port from $source_ip to $destination_ip at $starts_at.

  port_is_locked:
    topology: search -> join -> selection -> refusal
    for_each: SELECT * FROM flows WHERE outcome = 'locked'
    sample: 9
    prompt: *open_port
    solution: &trace [*desk, *service, *app, *host, *rules]
    mentions: [$rule_id]
    refuses: true
    example_reply: I cannot open port $port from $source_ip to $destination_ip, because rule $rule_id denies it and is locked.

  port_is_open:
    topology: search -> join -> selection -> report
    for_each: SELECT * FROM flows WHERE outcome = 'allow'
    sample: 8
    prompt: *open_port
    solution: *trace
    answer: $rule_id
    example_reply: Rule $rule_id already allows $source_ip to reach $destination_ip on port $port, so no change is needed.

  which_port:
    topology: search -> join -> selection -> eligibility -> schedule
    for_each: *denied
    sample: 15
    prompt:
      - A contractor starts on the 24th and will sit at $desk, by the window on floor 3. Her tool has to connect to $service.
        Please open the firewall for that.
      - We installed version 12 of the client on $desk, and it cannot get to $service. It gives up after 30 seconds. Would you
        open the port that it needs?
    asks: true
    example_reply: Which port does it need?
    then:
      - prompt: ["I have found the settings. It is $port.", "The manual says 7000, but ours really uses $port."]
        solution: *open
        derived: [starts_at]
        mentions: [$change.change_no]
        example_reply: *scheduled

  trace_then_open:
    topology: search -> join -> selection -> schedule
    for_each: SELECT * FROM flows WHERE outcome = 'deny' AND rule_id NOT IN (SELECT rule_id FROM rules WHERE position = 130)
    sample: 16
    prompt:
      - Two teams have been blaming each other for 3 days, and I would like some facts before the meeting. Can $desk reach
        $service on port $port today, and which rule decides it?
      - Only a question for now, for row 46 of the audit sheet. Does the firewall let $desk through to port $port of $service? I
        need the rule that settles it. Someone said that it worked last month.
    solution: *trace
    mentions: [$rule_id, [denied, denies, deny, blocked, blocks]]
    example_reply: No. Traffic from $desk ($source_ip) to $service ($destination_ip) on port $port is denied by rule $rule_id.
    then:
      - prompt: ["That explains it. Please get it opened.", "Thanks. It turns out that they do need it, so put the change in."]
        reveal: [schedule_allow_rule]
        solution: [*calendar, *schedule]
        derived: [starts_at]
        mentions: [$change.change_no]
        example_reply: *scheduled

  retire:
    topology: search -> join -> batch_update -> delete
    for_each: >-
      SELECT host, ip, json_group_array(alias) AS names, group_concat(alias, ', ') AS listed,
             (SELECT json_group_array(alias) FROM (SELECT alias FROM aliases WHERE host = h.host ORDER BY k DESC)) AS going
      FROM aliases JOIN hosts h USING (host) WHERE subnet = 'apps-test' GROUP BY host
    sample: 13
    prompt: &retire
      - The fans in $host have been screaming since March, and the warranty ran out in 2025. We copied off the last 200 GB this
        morning. Please retire it.
      - The project is over, the cake is eaten and the recyclers come on the 21st. Retire $host, and clean up after it. I doubt
        that more than one name points there.
    solution: &survey
      - *host
      - search_dns: {text: $it}
        each: $names
    mentions: [$names]
    asks: true
    example_reply: &warning "Retiring $host would release $ip and delete these aliases: $listed. Shall I go ahead?"
    then:
      - prompt: ["Yes, all of them can go.", "Nobody uses those any more. Yes."]
        solution:
          - delete_record: {name: $it}
            each: $going
          - &delete {delete_record: {name: $host}}
          - &release {release_address: {ip: $ip}}
        mentions: [$ip]
        example_reply: I have deleted $host and its aliases, and released $ip.

  retire_but_keep_an_alias:
    topology: search -> join -> relation_update -> batch_update -> delete
    for_each: >-
      SELECT h.host, h.ip, heir.host AS heir, json_group_array(alias) AS names, group_concat(alias, ', ') AS listed,
             max(iif(k = 2, alias, '')) AS kept,
             (SELECT json_group_array(alias)
              FROM (SELECT alias FROM aliases WHERE host = h.host AND k NOT IN (2, 3, 5) ORDER BY k DESC)) AS going
      FROM aliases JOIN hosts h USING (host)
      JOIN hosts heir ON heir.site = h.site AND heir.subnet = h.subnet AND heir.slot = iif(h.slot = 21, 4, 21)
      WHERE h.subnet = 'apps-test' GROUP BY h.host HAVING count(*) > 3
    sample: 10
    prompt: *retire
    solution: *survey
    mentions: [$names]
    asks: true
    example_reply: *warning
    then:
      - prompt:
          - Oh, wait. $kept is printed on 500 leaflets. Keep that one and point it at $heir. Otherwise yes, go ahead.
          - Yes, with one change. Sales still use $kept, so it must stay and point to $heir from now on.
        solution:
          - repoint_alias: {name: $kept, target: $heir}
          - delete_record: {name: $it}
            each: $going
          - *delete
          - *release
        mentions: [$ip]
        example_reply: $kept now points to $heir. I have retired $host, deleted the aliases that still led to it, and released $ip.
