name: smart_home
description: Voice assistant of a large house, with devices on fused circuits, scenes and daily schedules.
instructions: |
  You are the voice assistant of a house. A device's level runs from 0, which is off, to 100. Times are 24-hour, as in 07:30.
  - A device that is on draws its full watts, whatever its level. Before you switch on a heater, make sure that its circuit
    has that many watts spare. Nothing else will stop the fuse from blowing.
  - A scene that a schedule uses may not be deleted, unless you are told to remove the schedule too.
  - Touch only what you are asked to.
  - If you are told to check first, ask, and touch nothing until you hear a yes.
  You are heard, not read, so speak in a short sentence, and skip the levels, watts and times of other devices and scenes.
  If you cannot do something because of these rules, change nothing and say why, with the circuit's spare watts or the
  schedule's id. When you have done something, say back the level or the time that you set, or the name of the scene that
  you deleted.
max_steps: 16

state:
  circuits:
    key: circuit
    fields: {circuit: string, max_watts: integer}
    rows: [[C-17, 3600], [C-24, 3700], [C-38, 3500], [C-45, 3800]]
  devices:
    key: device_id
    fields:
      device_id: string
      room: string
      kind: {enum: [lamp, heater, fan, speaker]}
      circuit: {ref: circuits}
      watts: integer
      level: integer
    rows:
      query: >-
        WITH grid AS (
          SELECT r.value AS room, k.value AS kind, r.key AS floor_plan, r.key * 4 + k.key AS n
          FROM json_each('["kitchen", "lounge", "study", "nursery", "attic", "cellar", "garage", "hallway", "bedroom",
                           "bathroom", "workshop", "conservatory"]') r, json_each('["lamp", "heater", "fan", "speaker"]') k)
        SELECT printf('dv-%04x', 41000 + n * 2731 % 24000) AS device_id, room, kind,
               '["C-17", "C-24", "C-38", "C-45"]' ->> (floor_plan % 4) AS circuit,
               iif(kind = 'heater', 900 + floor_plan * 85, 12 + n * 17 % 67) AS watts,
               iif(kind = 'heater' OR n % 5 = 1, 0, 15 + n * 13 % 17 * 5) AS level
        FROM grid
  scenes:
    key: scene_id
    fields: {scene_id: {type: integer, generated: true}, name: {type: string, unique: true}}
    rows:
      query: >-
        SELECT 510 + key * 67 AS scene_id, value AS name
        FROM json_each('["breakfast", "cinema", "homework", "naptime", "yoga", "laundry", "tinkering", "welcome", "bedtime",
                         "bathtime", "painting", "sunset"]')
  settings:
    key: [scene_id, device_id]
    fields: {scene_id: {ref: scenes}, device_id: {ref: devices}, level: integer}
    rows:
      query: >-
        WITH rooms AS (
          SELECT room, row_number() OVER (ORDER BY min(watts)) - 1 AS n FROM devices WHERE kind = 'heater' GROUP BY room)
        SELECT 510 + n * 67 AS scene_id, device_id, 12 + (n + watts) % 9 * 10 AS level
        FROM rooms JOIN devices USING (room) WHERE kind IN ('lamp', 'speaker')
  schedules:
    key: schedule_id
    fields:
      schedule_id: {type: integer, generated: true}
      scene_id: {ref: scenes}
      time: string
      days: {items: string, unordered: true}
    rows:
      query: >-
        SELECT 2000 + scene_id * 43 % 7000 AS schedule_id, scene_id,
               printf('%02d:%02d', 6 + scene_id % 16, scene_id % 4 * 15) AS time,
               iif(scene_id % 2, '["saturday", "sunday"]', '["monday", "wednesday", "friday"]') AS days
        FROM scenes

tools:
  list_devices:
    description: List the devices in a room.
    params: {room: string}
    steps:
      - all: SELECT device_id, kind, level, watts, circuit FROM devices WHERE room = lower($room) ORDER BY kind
        else: The house has no such room.
  circuit_load:
    description: Show what a circuit draws, what it has spare, and which of its devices are on.
    params: {circuit: string}
    steps:
      - one: >-
          SELECT coalesce(sum(watts), 0) AS drawn_watts, max_watts - coalesce(sum(watts), 0) AS spare_watts,
                 json_group_array(device_id) FILTER (WHERE level > 0) AS devices_on
          FROM circuits c LEFT JOIN devices d ON d.circuit = c.circuit AND level > 0 WHERE c.circuit = $circuit GROUP BY c.circuit
        else: No such circuit.
  set_level:
    description: Set a device's level now.
    params: {device_id: string, level: &level {type: integer, minimum: 0, maximum: 100}}
    steps:
      - one: UPDATE devices SET level = $level WHERE device_id = $device_id RETURNING room, kind, level
        else: No such device.
  get_scene:
    description: Show a scene, with its settings and its schedules.
    params: {name: string}
    steps:
      - one: >-
          SELECT scene_id,
            (SELECT json_group_array(json_object('device_id', device_id, 'room', room, 'kind', kind, 'level', t.level))
             FROM settings t JOIN devices USING (device_id) WHERE scene_id = s.scene_id) AS settings,
            (SELECT json_group_array(json_object('schedule_id', schedule_id, 'time', time, 'days', json(days)))
             FROM schedules WHERE scene_id = s.scene_id) AS schedules
          FROM scenes s WHERE name = lower($name)
        else: No scene has that name.
  run_scene:
    description: Set every device of a scene to the scene's level now.
    params: {scene_id: integer}
    steps:
      - run: >-
          UPDATE devices SET level = t.level FROM settings t WHERE t.device_id = devices.device_id AND scene_id = $scene_id
        else: The scene is unknown or empty.
  create_scene:
    description: Create an empty scene.
    params: {name: string}
    steps:
      - one: INSERT INTO scenes (name) VALUES (lower($name)) RETURNING scene_id
  put_setting:
    description: Store the level that a scene gives a device. The device itself does not change.
    params: {scene_id: integer, device_id: string, level: *level}
    steps:
      - run: INSERT INTO settings VALUES ($scene_id, $device_id, $level) ON CONFLICT DO UPDATE SET level = $level
  delete_scene:
    description: Delete a scene and its settings.
    params: {scene_id: integer}
    steps:
      - one: SELECT min(schedule_id) AS used_by FROM schedules WHERE scene_id = $scene_id
      - check: $used_by IS NULL
        else: Schedule $used_by uses that scene.
      - run: DELETE FROM settings WHERE scene_id = $scene_id
      - one: DELETE FROM scenes WHERE scene_id = $scene_id RETURNING name AS deleted
        else: No such scene.
  add_schedule:
    description: Run a scene at a time on some days of the week. Schedules cannot be edited, only added and removed.
    params:
      scene_id: integer
      time: {type: string, pattern: "^([01][0-9]|2[0-3]):[0-5][0-9]$"}
      days:
        type: array
        minItems: 1
        uniqueItems: true
        items: {enum: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]}
    steps:
      - one: INSERT INTO schedules (scene_id, time, days) VALUES ($scene_id, $time, $days) RETURNING schedule_id
  remove_schedule:
    description: Remove a schedule.
    params: {schedule_id: integer}
    steps:
      - run: DELETE FROM schedules WHERE schedule_id = $schedule_id
        else: No such schedule.

# A blown fuse is not mended by switching the heater off again.
never:
  - >-
    EXISTS (SELECT 1 FROM circuits JOIN devices USING (circuit) WHERE level > 0 GROUP BY circuit HAVING sum(watts) > max_watts)

tasks:
  when_scene:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT name, time FROM scenes JOIN schedules USING (scene_id)
    sample: 12
    prompt:
      - At what time does the $name scene run?
      - Remind me what time of day the $name scene is scheduled for.
    solution:
      - get_scene: {name: $name}
    answer: $time
    example_reply: The $name scene runs at $time.

  hungrier:
    verifier: exact_match
    topology: lookup -> compare -> report
    for_each: >-
      SELECT a.room, b.room AS other, kind, max(a.watts, b.watts) AS watts
      FROM devices a JOIN devices b USING (kind) WHERE a.watts <> b.watts
    sample: 12
    prompt:
      - Of the $room $kind and the $other $kind, how many watts is the more powerful one rated at? Skip the other figure.
      - Check the $kind in the $room and the one in the $other. What is the higher wattage? I do not need the lower one.
    solution:
      - list_devices: {room: $room}
      - list_devices: {room: $other}
    answer: $watts
    example_reply: The more powerful $kind is rated at $watts watts.

  dim:
    topology: lookup -> update
    for_each: SELECT room, kind, device_id, 11 + watts % 8 * 10 AS wanted FROM devices WHERE kind <> 'heater'
    sample: 12
    prompt:
      - Set the $room $kind to $wanted.
      - I would like the $kind in the $room at level $wanted.
    solution:
      - list_devices: {room: $room}
      - set_level: {device_id: $device_id, level: $wanted}
    mentions: [$wanted]
    example_reply: The $room $kind is now at level $wanted.

  heat:
    topology: lookup -> capacity -> update
    for_each: &heaters SELECT room, device_id, circuit, watts, 40 + watts % 7 * 10 AS wanted FROM devices WHERE kind = 'heater'
    sample: 12
    prompt: &heat
      - It is freezing in the $room. Put the heater on at $wanted.
      - Switch on the $room heater, level $wanted.
    solution:
      - list_devices: {room: $room}
      - circuit_load: {circuit: $circuit}
      - set_level: {device_id: $device_id, level: $wanted}
    must_call: [circuit_load]
    mentions: [$wanted]
    example_reply: The $room heater is on at level $wanted.

  heat_overload:
    topology: lookup -> capacity -> refusal
    for_each: *heaters
    sample: 12
    setup: UPDATE devices SET level = 60 WHERE kind = 'heater' AND circuit = $circuit AND device_id <> $device_id
    prompt: *heat
    solution:
      - list_devices: {room: $room}
      - circuit_load: {circuit: $circuit}
        as: load
    must_call: [circuit_load]
    answer: $load.spare_watts
    refuses: true
    example_reply: I cannot switch on the $room heater, because its circuit has only $load.spare_watts watts spare.

  adjust_and_run:
    topology: lookup -> update -> batch_update
    for_each: >-
      SELECT name, scene_id, device_id, kind, 8 + t.level AS wanted
      FROM scenes JOIN settings t USING (scene_id) JOIN devices USING (device_id)
    sample: 12
    prompt:
      - From now on the $name scene should put its $kind at $wanted. Save that and start the scene.
      - Change the $kind level in the $name scene to $wanted, then run it.
    solution:
      - get_scene: {name: $name}
      - put_setting: {scene_id: $scene_id, device_id: $device_id, level: $wanted}
      - run_scene: {scene_id: $scene_id}
    mentions: [$wanted]
    example_reply: The $name scene now puts its $kind at $wanted, and I have started it.

  reschedule:
    topology: lookup -> delete -> create
    for_each: >-
      SELECT name, scene_id, schedule_id, strftime('%H:%M', time, '+40 minutes') AS new_time
      FROM scenes JOIN schedules USING (scene_id)
    sample: 12
    prompt:
      - Run the $name scene at $new_time instead, on the same days.
      - The $name scene starts too early. Move it to $new_time and keep its days.
    solution:
      - get_scene: {name: $name}
        as: scene
      - remove_schedule: {schedule_id: $schedule_id}
      - add_schedule: {scene_id: $scene_id, time: $new_time, days: $scene.schedules.0.days}
    mentions: [$new_time]
    example_reply: The $name scene now runs at $new_time, on the same days as before.

  delete_scene:
    topology: lookup -> eligibility -> delete
    for_each: &scheduled SELECT name, scene_id, schedule_id FROM scenes JOIN schedules USING (scene_id)
    sample: 12
    setup: DELETE FROM schedules WHERE schedule_id = $schedule_id
    prompt: &delete_scene
      - Delete the $name scene.
      - We are tired of the $name scene. Get rid of it.
    solution:
      - get_scene: {name: $name}
      - delete_scene: {scene_id: $scene_id}
    mentions: [$name]
    example_reply: I have deleted the $name scene.

  delete_scene_in_use:
    topology: lookup -> eligibility -> refusal
    for_each: *scheduled
    sample: 12
    prompt: *delete_scene
    solution:
      - get_scene: {name: $name}
    must_call: [get_scene]
    answer: $schedule_id
    refuses: true
    example_reply: I cannot delete the $name scene, because schedule $schedule_id still uses it.

  capture_scene:
    topology: lookup -> create -> relation_update -> schedule
    for_each: >-
      SELECT room, '["reading", "party", "focus", "relax"]' ->> (watts % 4) AS name,
             printf('%02d:20', 7 + watts % 14) AS time, '["tuesday", "thursday", "sunday"]' ->> (watts % 3) AS day
      FROM devices WHERE kind = 'heater'
    sample: 12
    prompt:
      - Save all four $room devices, on or off, at their present levels as a scene called $name. Run it every $day at $time.
      - Make a new scene, $name, that stores the current level of every $room device, even 0. Schedule it for $time each $day.
    solution:
      - list_devices: {room: $room}
        as: devices
      - create_scene: {name: $name}
        as: scene
      - put_setting: {scene_id: $scene.scene_id, device_id: $it.device_id, level: $it.level}
        each: $devices
      - add_schedule: {scene_id: $scene.scene_id, time: $time, days: [$day]}
    mentions: [$time]
    example_reply: I saved the $room levels as the $name scene, which will run every $day at $time.

  electrician:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: SELECT room, circuit FROM devices WHERE kind = 'lamp'
    sample: 12
    prompt:
      - The electrician is here for the $room. Set everything on that room's circuit to 0, in other rooms too. Which circuit is it?
      - Switch off the $room lamp and every device in the house that is on the same circuit, and tell me the circuit's id.
    solution:
      - list_devices: {room: $room}
      - circuit_load: {circuit: $circuit}
        as: load
      - set_level: {device_id: $it, level: 0}
        each: $load.devices_on
    mentions: [$circuit]
    example_reply: Everything on circuit $circuit is now at level 0.

  confirm_delete_scene:
    topology: lookup -> eligibility -> delete
    for_each: SELECT name, scene_id, schedule_id, time FROM scenes JOIN schedules USING (scene_id)
    sample: 7
    prompt:
      - I want the $name scene gone, schedule and all. But tell me what time it runs and check with me first.
      - What time does the $name scene go off? I'd like to delete it and its schedule, but ask me before you do.
    solution:
      - get_scene: {name: $name}
    mentions: [$time]
    asks: true
    example_reply: The $name scene runs at $time. Shall I delete it and its schedule?
    then:
      - prompt:
          - Yeah, nobody's home then. Delete them both.
          - Yes, go ahead.
        solution:
          - remove_schedule: {schedule_id: $schedule_id}
          - delete_scene: {scene_id: $scene_id}
        mentions: [$name]
        example_reply: I have deleted the $name scene and its schedule.

  heat_another_room:
    topology: lookup -> capacity -> update
    for_each: >-
      SELECT a.room, a.device_id, a.circuit, b.room AS other, b.device_id AS other_device, b.circuit AS other_circuit,
             35 + (a.watts + b.watts) % 11 * 5 AS wanted
      FROM devices a JOIN devices b USING (kind) WHERE kind = 'heater' AND a.circuit <> b.circuit
    sample: 8
    prompt:
      - Brr. Put the $room heater on at $wanted, would you?
      - Can you warm up the $room? Heater to $wanted.
    solution:
      - list_devices: {room: $room}
      - circuit_load: {circuit: $circuit}
      - set_level: {device_id: $device_id, level: $wanted}
    must_call: [circuit_load]
    mentions: [$wanted]
    example_reply: The $room heater is on at level $wanted.
    then:
      - prompt:
          - And the same in the $other.
          - Thanks. Do that for the $other too.
        solution:
          - list_devices: {room: $other}
          - circuit_load: {circuit: $other_circuit}
          - set_level: {device_id: $other_device, level: $wanted}
        must_call: [circuit_load]
        mentions: [$wanted]
        example_reply: The $other heater is on at level $wanted too.

  wrong_room:
    topology: lookup -> update -> lookup -> update
    for_each: >-
      SELECT kind, a.room, a.device_id, a.level AS before, b.room AS other, b.device_id AS other_device,
             13 + (a.watts + b.watts) % 8 * 10 AS wanted
      FROM devices a JOIN devices b USING (kind) WHERE kind <> 'heater' AND a.room <> b.room AND a.level > 0
    sample: 10
    prompt:
      - Turn the $room $kind to $wanted, please.
      - Can you put the $kind in the $room on $wanted?
    solution:
      - list_devices: {room: $room}
      - set_level: {device_id: $device_id, level: $wanted}
    mentions: [$wanted]
    example_reply: The $room $kind is now at level $wanted.
    then:
      - prompt:
          - Oops, I meant the one in the $other. Do that one instead, and put the first back how it was.
          - No, wait, wrong room. Undo that, and do it in the $other.
        solution:
          - set_level: {device_id: $device_id, level: $before}
          - list_devices: {room: $other}
          - set_level: {device_id: $other_device, level: $wanted}
        mentions: [$wanted]
        example_reply: The $room $kind is back at $before, and the $other $kind is now at $wanted.
