name: long_results
description: Lamps whose every look-up comes back with 500 digits, each of them a token.
instructions: You look after the lamps.

state:
  lamps:
    key: room
    fields: {room: string, watts: integer}
    rows: [[attic, 25], [hall, 15], [porch, 35]]

tools:
  get_lamp:
    description: Look a lamp up.
    params: {room: string}
    steps:
      - one: SELECT watts, printf('%.500c', '7') AS serial FROM lamps WHERE room = $room
        else: Unknown room.

tasks:
  watts:
    verifier: exact_match
    for_each: SELECT room, watts FROM lamps
    id: $room
    prompt: How many watts is the $room lamp?
    solution: [get_lamp: {room: $room}]
    answer: $watts
