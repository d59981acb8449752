name: lamps
description: The lamps of a house.
instructions: You look after the lamps.
max_steps: 4

state:
  lamps:
    key: room
    fields: {room: string, watts: integer, power: {type: string, default: dim}}
    rows:
      - {room: attic, watts: 25}
      - {room: cellar, watts: 40}
      - {room: garage, watts: 75}
      - {room: hall, watts: 15}
      - {room: kitchen, watts: 60}
      - {room: landing, watts: 12}
      - {room: nursery, watts: 18}
      - {room: office, watts: 45}
      - {room: pantry, watts: 28}
      - {room: porch, watts: 35}
      - {room: shed, watts: 90}
      - {room: study, watts: 52}

tools:
  get_lamp:
    description: Look a lamp up.
    params: {room: string}
    steps:
      - one: SELECT watts, power FROM lamps WHERE room = $room
        else: Unknown room.
  switch:
    description: Switch a lamp.
    params: {room: string, power: {enum: [on, off]}}
    steps:
      - one: UPDATE lamps SET power = $power WHERE room = $room RETURNING power
        else: Unknown room.

tasks:
  switch:
    topology: transition
    for_each: SELECT room, iif(watts % 2, 'on', 'off') AS wanted FROM lamps
    id: $room
    prompt: Turn the $room lamp $wanted.
    solution:
      - switch: {room: $room, power: $wanted}
  watts:
    topology: lookup -> report
    verifier: exact_match
    for_each: SELECT room, watts FROM lamps
    id: $room
    prompt: How many watts is the $room lamp?
    solution:
      - get_lamp: {room: $room}
    answer: $watts
