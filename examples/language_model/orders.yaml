name: orders
description: The help desk of a web shop.
instructions: You help a shop's customers. Look up the order, refund its price if asked, and answer with one value only.
strict: true
max_steps: 4

constants:
  cities: [Oslo, Paris, Rome, Berlin, Madrid, Vienna, Dublin, Prague, Lisbon, Athens, London]
  couriers: [DHL, UPS, FedEx, GLS, DPD, TNT]
  days: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]

state:
  orders:
    key: id
    fields:
      id: integer
      city: string
      courier: string
      day: string
      price: integer
      refunded: {type: integer, default: 0}
    rows:
      query: >
        WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 500)
        SELECT 100 + n * 37 % 900 AS id, $cities ->> (n % 11) AS city, $couriers ->> (n % 13 % 6) AS courier,
          $days ->> (n % 7) AS day, 11 + n * 53 % 89 AS price
        FROM numbers

tools:
  get_order:
    description: Look up an order.
    params: {id: integer}
    steps:
      - one: SELECT city, courier, day, price FROM orders WHERE id = $id
        else: Unknown order.
  refund:
    description: Pay money back.
    params: {id: integer, amount: integer}
    steps:
      - run: UPDATE orders SET refunded = refunded + $amount WHERE id = $id
        else: Unknown order.

# Each order belongs to one task, so training never shows the order of a held-out task.
tasks:
  city:
    <<: &question
      topology: lookup -> report
      verifier: exact_match
      solution: [get_order: {id: $id}]
    for_each: SELECT id, city FROM orders WHERE id % 5 = 0
    prompt:
      - Which city is order $id going to?
      - Where will order $id be delivered?
      - Tell me the destination of order $id.
      - I have moved. Where are you sending order $id?
      - What town is on the label of order $id?
      - Order $id is on its way, but to what place?
    answer: $city
  courier:
    <<: *question
    for_each: SELECT id, courier FROM orders WHERE id % 5 = 1
    prompt:
      - Which courier has order $id?
      - Who will deliver order $id?
      - Tell me the carrier of order $id.
      - What company is shipping order $id?
      - I want to call the firm that brings order $id. Who is it?
      - Which parcel service did you use for order $id?
    answer: $courier
  day:
    <<: *question
    for_each: SELECT id, day FROM orders WHERE id % 5 = 2
    prompt:
      - Which day does order $id arrive?
      - When will order $id be delivered?
      - Tell me when to expect order $id.
      - I must be at home for order $id. When is it due?
      - How soon will I get order $id?
      - What is the arrival time of order $id?
    answer: $day
  price:
    <<: *question
    for_each: SELECT id, price FROM orders WHERE id % 5 = 3
    prompt:
      - What is the price of order $id?
      - How much did I pay for order $id?
      - Tell me the total of order $id.
      - I lost my receipt. What did order $id cost?
      - What was I charged for order $id?
      - How expensive was order $id?
    answer: $price
  refund:
    topology: lookup -> update
    for_each: SELECT id, price FROM orders WHERE id % 5 = 4
    prompt:
      - Please refund order $id.
      - I want my money back for order $id.
      - Order $id arrived broken. Pay me back.
      - Can you reimburse me for order $id?
      - I sent order $id back, so return my payment.
      - Order $id never came. I would like a refund.
    solution:
      - get_order: {id: $id}
      - refund: {id: $id, amount: $price}
    answer: $price
