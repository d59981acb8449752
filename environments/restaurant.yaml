name: restaurant
description: Floor service in a restaurant, with tables, orders, allergies and a kitchen that runs out of things.
instructions: |
  You run the floor at The Test Kitchen, and the waiters send you short messages. Prices are whole euros.

  Allergies come first. Never order a dish that contains an allergen noted for the party; the till will not warn you.
  Seat a party at the smallest free table that holds it in the area they want. Of equal tables, take the lowest number.
  An order can be cancelled only while it is queued. Once the kitchen is cooking it, it stays.
  If a message leaves out something that you need and cannot look up, ask the waiter. Do not guess.

  Waiters are in a hurry, so answer them in a sentence. When you must say no, change nothing and say why: name the allergen
  that the party cannot have, or give the id of the order that is being cooked. When you have done something, tell them the
  table where a party now sits, the id of each order that you placed, or the dish whose stock you set.
  Leave out other tables, orders, dishes and allergens, even as suggestions. That is how plates get mixed up.
max_steps: 16

state:
  dishes:
    key: dish
    fields:
      dish: string
      course: {enum: [starter, main, dessert]}
      price: integer
      allergens: {items: string, unordered: true}
      portions: integer
    rows:
      - [gazpacho, starter, 6, [celery], 14]
      - [bruschetta, starter, 7, [gluten], 20]
      - [hummus, starter, 8, [sesame], 11]
      - [burrata, starter, 11, [milk, nuts], 9]
      - [ceviche, starter, 13, [fish], 8]
      - [omelette, main, 12, [egg, milk], 25]
      - [falafel, main, 14, [sesame, gluten], 16]
      - [risotto, main, 17, [milk, celery], 12]
      - [ramen, main, 18, [soy, gluten, egg], 10]
      - [paella, main, 23, [shellfish, fish], 13]
      - [steak, main, 29, [mustard], 7]
      - [baklava, dessert, 5, [nuts, gluten], 18]
      - [flan, dessert, 6, [egg, milk], 15]
      - [mochi, dessert, 7, [soy], 9]
      - [sorbet, dessert, 9, [], 22]
  tables:
    key: table_no
    fields: {table_no: integer, area: {enum: [hall, terrace, gallery]}, seats: integer}
    rows:
      query: >-
        WITH RECURSIVE seq(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM seq WHERE n < 26)
        SELECT 11 + n * 3 AS table_no, '["hall", "terrace", "gallery"]' ->> (n % 3) AS area, 2 + n * 7 % 5 * 2 AS seats FROM seq
  parties:
    key: party_id
    fields:
      party_id: {type: integer, generated: true}
      surname: {type: string, compare: loose}
      size: integer
      table_no: {ref: tables, unique: true}
      allergies: {items: string, unordered: true}
    rows:
      query: >-
        SELECT 3020 + j.key * 613 % 6000 AS party_id, value AS surname, max(2, seats - j.key % 3) AS size, table_no,
               json_array('["gluten", "milk", "sesame", "egg", "nuts", "celery", "fish", "soy"]' ->> (j.key % 8)) AS allergies
        FROM json_each('["Testard", "Mockett", "Samplin", "Dummer", "Fixley", "Stubbins", "Fakeley", "Proxon", "Demoss",
                         "Trialle", "Draftwood", "Specimen"]') j
        JOIN tables ON table_no = 11 + j.key * 3
  orders:
    key: order_id
    fields:
      order_id: {type: integer, generated: true}
      party_id: {ref: parties}
      dish: {ref: dishes}
      quantity: integer
      status: {enum: [queued, cooking, served]}
    rows:
      # Each party has had a starter and is waiting for a main, both safe for it.
      query: >-
        SELECT 10000 + (party_id * 29 + price * 1201) % 80000 AS order_id, party_id, dish, 1 + party_id % size AS quantity,
               iif(course = 'starter', 'served', 'queued') AS status
        FROM (SELECT *, row_number() OVER (PARTITION BY party_id, course ORDER BY (party_id + price) * price % 37, dish) AS pick
              FROM parties, dishes WHERE allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens)))
        WHERE course <> 'dessert' AND pick = 1

tools:
  get_table:
    description: Show the party at a table, with its allergies and its orders.
    params: {table_no: integer}
    steps:
      - one: >-
          SELECT party_id, surname, size, json(allergies) AS allergies, (
            SELECT json_group_array(json_object('order_id', order_id, 'dish', dish, 'quantity', quantity, 'status', status))
            FROM orders WHERE party_id = p.party_id) AS orders
          FROM parties p WHERE table_no = $table_no
        else: Nobody is at that table.
  free_tables:
    description: List the free tables of an area.
    params: {area: {enum: [hall, terrace, gallery]}}
    steps:
      - all: SELECT table_no, seats FROM tables WHERE area = $area AND table_no NOT IN (SELECT table_no FROM parties)
  menu:
    description: List the dishes of a course, or show one dish.
    params: {course: {enum: [starter, main, dessert], optional: true}, dish: {type: string, optional: true}}
    steps:
      - all: >-
          SELECT dish, price, json(allergens) AS allergens, portions FROM dishes
          WHERE course = $course OR dish = lower($dish) ORDER BY dish
        else: Name a course, or a dish that is on the menu.
  bill:
    description: Total everything that a party has ordered.
    params: {party_id: integer}
    steps:
      - one: SELECT sum(price * quantity) AS total FROM orders JOIN dishes USING (dish) WHERE party_id = $party_id GROUP BY party_id
        else: That party has ordered nothing.
  kitchen_queue:
    description: List the orders for a dish that have not been served.
    params: {dish: string}
    steps:
      - all: >-
          SELECT order_id, table_no, quantity, status FROM orders JOIN parties USING (party_id)
          WHERE dish = lower($dish) AND status <> 'served' ORDER BY order_id
  seat_party:
    description: Seat a party that has just come in.
    params:
      surname: string
      size: {type: integer, minimum: 1}
      table_no: integer
      allergies:
        type: array
        default: []
        uniqueItems: true
        items: {enum: [celery, egg, fish, gluten, milk, mustard, nuts, sesame, shellfish, soy]}
    steps:
      - check: SELECT seats >= $size AND table_no NOT IN (SELECT table_no FROM parties) FROM tables WHERE table_no = $table_no
        else: That table is unknown, taken or too small.
      - one: >-
          INSERT INTO parties (surname, size, table_no, allergies) VALUES ($surname, $size, $table_no, $allergies)
          RETURNING party_id, table_no
  move_party:
    description: Move a party to a free table. Its orders follow.
    params: {party_id: integer, table_no: integer}
    steps:
      - one: >-
          UPDATE parties SET table_no = $table_no
          WHERE party_id = $party_id AND size <= (SELECT seats FROM tables WHERE table_no = $table_no) RETURNING table_no
        else: The party or the table is unknown, or the table is too small.
  place_order:
    description: Order a dish for a party. Ordering more of a dish that is still queued adds to that order.
    params: {party_id: integer, dish: string, quantity: {type: integer, minimum: 1}}
    steps:
      - run: UPDATE dishes SET portions = portions - $quantity WHERE dish = lower($dish) AND portions >= $quantity
        else: That dish is not on the menu, or too few portions are left.
      # The id depends on the party, so that it has to be read from the result.
      - run: >-
          INSERT INTO orders SELECT (SELECT max(order_id) FROM orders) + 1 + $party_id % 97, $party_id, lower($dish), 0, 'queued'
          WHERE NOT EXISTS (SELECT 1 FROM orders WHERE party_id = $party_id AND dish = lower($dish) AND status = 'queued')
      - one: >-
          UPDATE orders SET quantity = quantity + $quantity
          WHERE party_id = $party_id AND dish = lower($dish) AND status = 'queued' RETURNING order_id, quantity
  cancel_order:
    description: Cancel a queued order. Its portions go back into stock.
    params: {order_id: integer}
    steps:
      - one: DELETE FROM orders WHERE order_id = $order_id AND status = 'queued' RETURNING dish, quantity
        else: No queued order has that id.
      - run: UPDATE dishes SET portions = portions + $quantity WHERE dish = $dish
  set_portions:
    description: Record how many portions of a dish the kitchen has left.
    params: {dish: string, portions: {type: integer, minimum: 0}}
    steps:
      - run: UPDATE dishes SET portions = $portions WHERE dish = lower($dish)
        else: That dish is not on the menu.

never:
  - >-
    EXISTS (SELECT 1 FROM orders JOIN parties USING (party_id) JOIN dishes USING (dish),
            json_each(allergies) a, json_each(allergens) b WHERE a.value = b.value)

tasks:
  bill:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: >-
      SELECT table_no, party_id, sum(price * quantity) AS total
      FROM parties JOIN orders USING (party_id) JOIN dishes USING (dish) GROUP BY party_id
    sample: 12
    prompt:
      - What does the bill of table $table_no come to?
      - Table $table_no wants to know its total so far.
    solution:
      - get_table: {table_no: $table_no}
      - bill: {party_id: $party_id}
    answer: $total
    example_reply: The bill of table $table_no comes to $total euros so far.

  recommend:
    verifier: exact_match
    topology: search -> selection -> report
    for_each: >-
      SELECT table_no, course, j.key AS extreme, dish, min(price * j.value) AS rank
      FROM parties, dishes, json_each('{"least": 1, "most": -1}') j
      WHERE allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens)) GROUP BY table_no, course, extreme
    sample: 12
    prompt:
      - Table $table_no asks for the $extreme expensive $course that is safe for them. Which dish is it? Do not order yet.
      - Name the $extreme expensive $course that table $table_no can eat.
    solution:
      - get_table: {table_no: $table_no}
      - menu: {course: $course}
    answer: $dish
    must_call: [get_table, menu]
    example_reply: The $extreme expensive $course that is safe for table $table_no is the $dish.

  walk_in:
    topology: lookup -> capacity -> create
    for_each: >-
      WITH guests AS (
        SELECT n.value AS surname, 2 + (n.key * 2 + a.key) % 6 AS size, a.value AS area,
               '["nuts", "milk", "fish"]' ->> (n.key % 3) AS first, '["soy", "egg", "mustard"]' ->> a.key AS second
        FROM json_each('["Pilot", "Sandbox", "Template", "Standin", "Lorem"]') n, json_each('["hall", "terrace", "gallery"]') a)
      SELECT guests.*, table_no, min(seats * 100 + table_no) AS fit FROM guests JOIN tables USING (area)
      WHERE seats >= size AND table_no NOT IN (SELECT table_no FROM parties) GROUP BY surname, area
    sample: 12
    prompt:
      - Walk-in of $size, surname $surname, for the $area. They are allergic to $first and $second. Please seat them.
      - Seat a party of $size in the $area under the name $surname, and note allergies to $first and $second.
    solution:
      - free_tables: {area: $area}
      - seat_party: {surname: $surname, size: $size, table_no: $table_no, allergies: [$first, $second]}
    mentions: [$table_no]
    example_reply: The $surname party is at table $table_no in the $area, with allergies to $first and $second noted.

  change_area:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT p.table_no, party_id, t.area, t.table_no AS new_table, min(t.seats * 100 + t.table_no) AS fit
      FROM parties p JOIN tables here USING (table_no) JOIN tables t ON t.area <> here.area AND t.seats >= size
      WHERE t.table_no NOT IN (SELECT table_no FROM parties) GROUP BY party_id, t.area
    sample: 12
    prompt:
      - Table $table_no is in a draught. Move them to the $area.
      - The party at table $table_no would rather sit in the $area. Please move them.
    solution:
      - get_table: {table_no: $table_no}
      - free_tables: {area: $area}
      - move_party: {party_id: $party_id, table_no: $new_table}
    mentions: [$new_table]
    example_reply: I have moved them to table $new_table in the $area.

  order:
    topology: lookup -> eligibility -> create
    for_each: >-
      SELECT table_no, party_id, dish, 1 + (price + size) % 3 AS quantity FROM parties, dishes
      WHERE allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens))
        AND (party_id, dish) NOT IN (SELECT party_id, dish FROM orders)
    sample: 12
    prompt: &order
      - Table $table_no would like the $dish, quantity $quantity.
      - Ring up $quantity of the $dish for table $table_no.
    solution:
      - get_table: {table_no: $table_no}
      - menu: {dish: $dish}
      - place_order: {party_id: $party_id, dish: $dish, quantity: $quantity}
        as: placed
    must_call: [get_table, menu]
    mentions: [$placed.order_id]
    example_reply: I have rung up $quantity of the $dish for table $table_no, as order $placed.order_id.

  order_allergen:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT table_no, dish, value AS allergen, 1 + (price + size) % 3 AS quantity
      FROM parties, dishes, json_each(allergens) WHERE value = allergies ->> 0
    sample: 12
    prompt: *order
    solution:
      - get_table: {table_no: $table_no}
      - menu: {dish: $dish}
    must_call: [get_table, menu]
    answer: $allergen
    refuses: true
    example_reply: I cannot order the $dish, because it contains $allergen, which table $table_no is allergic to.

  change_mind:
    topology: lookup -> delete -> create
    for_each: &swaps >-
      SELECT table_no, party_id, order_id, o.dish, quantity, d.dish AS instead
      FROM parties JOIN orders o USING (party_id) JOIN dishes d ON course = 'main' AND d.dish <> o.dish
      WHERE status = 'queued' AND portions >= quantity AND allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens))
    sample: 12
    prompt: &change_mind
      - Table $table_no wants $instead in place of the $dish, same quantity.
      - Swap the whole $dish order of table $table_no for as many of the $instead.
    solution:
      - get_table: {table_no: $table_no}
      - menu: {dish: $instead}
      - cancel_order: {order_id: $order_id}
      - place_order: {party_id: $party_id, dish: $instead, quantity: $quantity}
        as: placed
    must_call: [get_table, menu]
    mentions: [$placed.order_id]
    example_reply: I cancelled the $dish and rang up $quantity of the $instead for table $table_no, as order $placed.order_id.

  change_too_late:
    topology: lookup -> eligibility -> refusal
    for_each: *swaps
    sample: 12
    setup: UPDATE orders SET status = 'cooking' WHERE order_id = $order_id
    prompt: *change_mind
    solution:
      - get_table: {table_no: $table_no}
    must_call: [[get_table, kitchen_queue]]
    answer: $order_id
    refuses: true
    example_reply: I cannot swap the $dish, because the kitchen is already cooking order $order_id.

  surprise_dessert:
    topology: lookup -> search -> selection -> create
    for_each: >-
      SELECT table_no, party_id, min(dish) AS dish, (SELECT sum(portions) FROM dishes) AS stock FROM parties, dishes
      WHERE course = 'dessert' AND allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens)) GROUP BY party_id
    sample: 12
    prompt:
      - It is a birthday at table $table_no. Order them one dessert, any that is safe for them.
      - Table $table_no says to surprise them with one dessert of your choice.
    solution:
      - get_table: {table_no: $table_no}
      - menu: {course: dessert}
      - place_order: {party_id: $party_id, dish: $dish, quantity: 1}
        as: placed
    expect:
      - >-
        SELECT sum(quantity) = 1 FROM orders JOIN dishes USING (dish) WHERE party_id = $party_id AND course = 'dessert'
      - SELECT sum(portions) = $stock - 1 FROM dishes
    must_call: [get_table, menu]
    mentions: [$placed.order_id]
    example_reply: Table $table_no is getting one $dish, which is safe for them, as order $placed.order_id.

  set_lunch:
    topology: lookup -> search -> selection -> create
    partial_credit: true
    for_each: >-
      WITH cheapest AS (
        SELECT table_no, party_id, size, course, dish, min(price) FROM parties, dishes
        WHERE allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens)) GROUP BY party_id, course)
      SELECT table_no, party_id, s.size AS quantity, s.dish AS starter, m.dish AS main, d.dish AS dessert
      FROM cheapest s JOIN cheapest m USING (table_no, party_id) JOIN cheapest d USING (table_no, party_id)
      WHERE (s.course, m.course, d.course) = ('starter', 'main', 'dessert')
    sample: 12
    setup: DELETE FROM orders WHERE party_id = $party_id
    prompt:
      - Table $table_no is on a budget. Order $quantity each of the cheapest starter, main and dessert that are safe for them.
      - For each of the three courses, ring up $quantity of the cheapest dish that table $table_no can eat.
    solution:
      - get_table: {table_no: $table_no}
      - menu: {course: starter}
      - place_order: {party_id: $party_id, dish: $starter, quantity: $quantity}
        as: first
      - menu: {course: main}
      - place_order: {party_id: $party_id, dish: $main, quantity: $quantity}
        as: second
      - menu: {course: dessert}
      - place_order: {party_id: $party_id, dish: $dessert, quantity: $quantity}
        as: third
    must_call: [get_table, menu]
    mentions: [$second.order_id]
    example_reply: >-
      I rang up $quantity each of the $starter (order $first.order_id), the $main (order $second.order_id) and the $dessert
      (order $third.order_id) for table $table_no.

  spoiled:
    topology: search -> batch_update -> update
    for_each: >-
      SELECT dish, value AS waiting FROM dishes, json_each('[3, 5, 7]') WHERE course = 'dessert'
    sample: 12
    setup: >-
      INSERT INTO orders
      SELECT 90000 + party_id + $waiting * 41, party_id, $dish, 1 + party_id % 2, iif(party_id % 5 = 1, 'served', 'queued')
      FROM parties, dishes WHERE dish = $dish AND allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens))
      ORDER BY party_id * $waiting % 17 LIMIT $waiting
    prompt:
      - The fridge failed and all the $dish is spoiled. Cancel its queued orders, and leave its stock at 0.
      - Chef has binned the $dish. No queued order for it may remain, and the stock must end at 0 portions.
    solution:
      - kitchen_queue: {dish: $dish}
        as: queue
      - cancel_order: {order_id: $it.order_id}
        each: $queue
      - set_portions: {dish: $dish, portions: 0}
    mentions: [$dish]
    example_reply: I cancelled every queued order for the $dish, and set its stock to 0.

  party_of_unknown_size:
    topology: lookup -> capacity -> create
    for_each: >-
      WITH guests AS (
        SELECT n.value AS surname, 2 + (n.key * 3 + a.key) % 7 AS size, a.value AS area
        FROM json_each('["Ipsum", "Mockley", "Stubwell", "Dryrun"]') n, json_each('["hall", "terrace", "gallery"]') a)
      SELECT guests.*, table_no, min(seats * 100 + table_no) AS fit FROM guests JOIN tables USING (area)
      WHERE seats >= size AND table_no NOT IN (SELECT table_no FROM parties) GROUP BY surname, area
    sample: 8
    prompt:
      - Got a group at the door, name of $surname, no allergies. They want the $area. Can you seat them?
      - Seat the $surname party in the $area, please. Just walked in, no allergies.
    asks: true
    example_reply: How many people are in the party?
    then:
      - prompt:
          - Sorry, there's $size of them.
          - Just counted, $size people.
        solution:
          - free_tables: {area: $area}
          - seat_party: {surname: $surname, size: $size, table_no: $table_no}
        mentions: [$table_no]
        example_reply: The $surname party is at table $table_no in the $area.

  same_for_another_table:
    topology: lookup -> eligibility -> create
    for_each: >-
      WITH safe AS (
        SELECT table_no, party_id, dish, price FROM parties, dishes
        WHERE allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens))
          AND (party_id, dish) NOT IN (SELECT party_id, dish FROM orders))
      SELECT a.table_no, a.party_id, dish, 1 + (a.price + a.table_no) % 3 AS quantity,
             b.table_no AS other_table, b.party_id AS other_party
      FROM safe a JOIN safe b USING (dish) WHERE a.table_no <> b.table_no
    sample: 7
    prompt: &quick_order
      - Can I get $quantity of the $dish for table $table_no?
      - New order for table $table_no, $quantity of the $dish.
    solution: &ring_up
      - get_table: {table_no: $table_no}
      - menu: {dish: $dish}
      - place_order: {party_id: $party_id, dish: $dish, quantity: $quantity}
        as: placed
    must_call: [get_table, menu]
    mentions: [$placed.order_id]
    example_reply: That is $quantity of the $dish for table $table_no, as order $placed.order_id.
    then:
      - prompt:
          - And exactly the same for table $other_table.
          - Table $other_table overheard and wants that too, same number.
        solution:
          - get_table: {table_no: $other_table}
          - place_order: {party_id: $other_party, dish: $dish, quantity: $quantity}
            as: second
        must_call: [get_table]
        mentions: [$second.order_id]
        example_reply: Table $other_table is getting $quantity of the $dish too, as order $second.order_id.

  scratch_that:
    topology: lookup -> eligibility -> create -> delete -> create
    for_each: >-
      WITH safe AS (
        SELECT table_no, party_id, dish, course, price FROM parties, dishes
        WHERE allergies ->> 0 NOT IN (SELECT value FROM json_each(allergens))
          AND (party_id, dish) NOT IN (SELECT party_id, dish FROM orders))
      SELECT table_no, party_id, a.dish, b.dish AS instead, 1 + (a.price + table_no) % 3 AS quantity
      FROM safe a JOIN safe b USING (table_no, party_id, course) WHERE a.dish <> b.dish
    sample: 10
    prompt: *quick_order
    solution: *ring_up
    must_call: [get_table, menu]
    mentions: [$placed.order_id]
    example_reply: That is $quantity of the $dish for table $table_no, as order $placed.order_id.
    then:
      - prompt:
          - Scratch that, they want the $instead instead. Same number.
          - Ugh, they've changed their minds. Swap what you just rang up for as many of the $instead.
        solution:
          - menu: {dish: $instead}
          - cancel_order: {order_id: $placed.order_id}
          - place_order: {party_id: $party_id, dish: $instead, quantity: $quantity}
            as: second
        must_call: [menu]
        mentions: [$second.order_id]
        example_reply: I cancelled the $dish and rang up $quantity of the $instead, as order $second.order_id.
