name: lockers
description: The lockers of a swimming pool.
instructions: You look after the lockers.
max_steps: 4

state:
  lockers:
    key: locker
    fields: {locker: integer, owner: string, door: {type: string, default: locked}}
    rows:
      - {locker: 317, owner: ana}
      - {locker: 842, owner: ben}
      - {locker: 129, owner: cleo}
      - {locker: 560, owner: dev}
      - {locker: 733, owner: eli}
      - {locker: 204, owner: fay}
      - {locker: 958, owner: gus}
      - {locker: 471, owner: hana}
      - {locker: 686, owner: ivo}
      - {locker: 395, owner: jun}
      - {locker: 148, owner: kai}
      - {locker: 812, owner: lea}

tools:
  find_locker:
    description: Find a locker by its owner.
    params: {owner: string}
    steps:
      - one: SELECT locker, door FROM lockers WHERE owner = $owner
        else: Unknown owner.
  unlock:
    description: Unlock a locker.
    params: {locker: integer}
    steps:
      - one: UPDATE lockers SET door = 'open' WHERE locker = $locker RETURNING door
        else: Unknown locker.

tasks:
  which:
    topology: lookup -> report
    verifier: exact_match
    for_each: &owners SELECT owner, locker FROM lockers
    id: $owner
    prompt: Which locker belongs to $owner?
    solution:
      - find_locker: {owner: $owner}
    answer: $locker
  unlock:
    topology: lookup -> transition
    for_each: *owners
    id: $owner
    prompt: Let $owner into their locker.
    solution:
      - find_locker: {owner: $owner}
      - unlock: {locker: $locker}
