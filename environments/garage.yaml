name: garage
description: Service desk of a car workshop, with vehicles, work orders, parts and safety recalls.
instructions: |
  You are the service adviser of a car workshop. Prices are in whole pounds.
  A vehicle has at most one open work order, which records the complaint as it was given.
  Parts that are added to an order leave the shelf at once.
  When a part is needed, use the cheapest one of that kind which fits the model and has enough stock.
  A recall applies to the vehicles of its model built from first_year to last_year. Its remedy costs nothing.
  Never close an order while the vehicle has an outstanding recall, although the till would let you. In that case
  change nothing, and explain why, quoting the recall's code.
  Answer in a sentence or two. When you open or close an order, quote its number. For any other change, quote the SKU that you
  added or took off, or the new odometer reading. Never quote an SKU that you decided against or left as it was, or the wrong
  part may get picked.
max_steps: 13

state:
  vehicles:
    key: vin
    fields: {vin: string, plate: {type: string, unique: true}, model: string, year: integer, odometer: integer}
    rows:
      query: >-
        WITH cars AS (
          SELECT m.key * 6 + y.key AS n, m.value AS model, y.value AS year
          FROM json_each('["Kestrel", "Marlin", "Puffin", "Saluki"]') m, json_each('[2016, 2018, 2019, 2020, 2021, 2023]') y)
        SELECT 'VN' || (100000 + n * 35617) AS vin, char(65 + n, 90 - n * 7 % 26) || '-' || (100 + n * 211 % 900) AS plate,
               model, year, (2025 - year) * 9000 + n * 317 AS odometer
        FROM cars
  parts:
    key: sku
    fields: {sku: string, kind: string, fits: {items: string, unordered: true}, price: integer, stock: integer}
    rows:
      - [BT-310, battery, [Kestrel, Puffin], 96, 4]
      - [BT-472, battery, [Marlin, Saluki, Kestrel], 118, 3]
      - [BT-655, battery, [Marlin, Puffin], 84, 0]
      - [BT-908, battery, [Saluki], 109, 2]
      - [TY-127, tyre, [Kestrel, Marlin], 62, 2]
      - [TY-384, tyre, [Kestrel, Marlin, Saluki], 79, 12]
      - [TY-541, tyre, [Puffin, Saluki], 71, 3]
      - [TY-866, tyre, [Puffin], 88, 8]
      - [WP-219, wiper, [Kestrel, Marlin, Puffin, Saluki], 17, 20]
      - [WP-430, wiper, [Puffin, Marlin], 11, 1]
      - [WP-793, wiper, [Saluki], 14, 6]
      - [BU-158, bulb, [Kestrel, Saluki], 9, 15]
      - [BU-602, bulb, [Marlin, Puffin, Saluki], 13, 9]
  orders:
    key: order_id
    fields:
      order_id: {type: integer, generated: true}
      vin: {ref: vehicles}
      complaint: {type: string, compare: words}
      labour: {type: integer, default: 0}
      open: {type: boolean, default: true}
    rows:
      query: >-
        SELECT 8000 + odometer % 1777 AS order_id, vin, 'Annual service' AS complaint, 60 + odometer % 23 * 10 AS labour
        FROM vehicles WHERE year IN (2016, 2019, 2021, 2023)
  order_parts:
    key: [order_id, sku]
    fields: {order_id: {ref: orders}, sku: {ref: parts}, quantity: integer}
    rows:
      query: >-
        SELECT order_id, sku, 1 + (order_id + price) % 2 AS quantity
        FROM orders JOIN vehicles USING (vin), parts, json_each(fits)
        WHERE value = model AND sku IN ('WP-219', 'BU-158', 'BU-602')
  recalls:
    key: code
    fields: {code: string, model: string, first_year: integer, last_year: integer, defect: string}
    rows:
      - [RC-2041, Kestrel, 2015, 2019, Seat belt anchor]
      - [RC-5873, Kestrel, 2019, 2023, Fuel hose clip]
      - [RC-3396, Marlin, 2016, 2020, Airbag sensor]
      - [RC-7712, Marlin, 2020, 2024, Bonnet latch]
      - [RC-1658, Puffin, 2014, 2018, Brake line bracket]
      - [RC-9125, Puffin, 2018, 2023, Steering bolt]
      - [RC-4487, Saluki, 2016, 2021, Door lock]
      - [RC-6930, Saluki, 2021, 2023, Wiring loom]
  remedies:
    key: [vin, code]
    fields: {vin: {ref: vehicles}, code: {ref: recalls}}
    rows:
      query: SELECT vin, code FROM vehicles JOIN recalls USING (model) WHERE year BETWEEN first_year AND last_year

tools:
  lookup_plate:
    description: Find a vehicle and its open work order, if it has one.
    params: {plate: string}
    steps:
      - one: >-
          SELECT v.vin, model, year, odometer, order_id FROM vehicles v LEFT JOIN orders o ON o.vin = v.vin AND open
          WHERE plate = upper($plate)
        else: That plate is not on our books.
  set_odometer:
    description: Record a new odometer reading.
    params: {vin: string, miles: integer}
    steps:
      - one: UPDATE vehicles SET odometer = $miles WHERE vin = $vin AND odometer <= $miles RETURNING vin, odometer
        else: Unknown vehicle, or a reading below the last one.
  estimate:
    description: Price a work order, labour and parts together.
    params: {order_id: integer}
    steps:
      - one: >-
          SELECT labour, labour + coalesce(sum(price * quantity), 0) AS total,
                 json_group_array(json_object('sku', sku, 'kind', kind, 'quantity', quantity)) FILTER (WHERE sku NOTNULL) AS parts
          FROM orders LEFT JOIN order_parts USING (order_id) LEFT JOIN parts USING (sku)
          WHERE order_id = $order_id GROUP BY order_id
        else: No such order.
  search_parts:
    description: List the parts of a kind that fit a model.
    params: {kind: {enum: [battery, tyre, wiper, bulb]}, model: string}
    steps:
      - all: SELECT sku, price, stock FROM parts, json_each(fits) WHERE kind = $kind AND lower(value) = lower($model) ORDER BY sku
  outstanding_recalls:
    description: List the recalls that apply to a vehicle and have not been remedied.
    params: {vin: string}
    steps:
      - check: EXISTS (SELECT 1 FROM vehicles WHERE vin = $vin)
        else: Unknown vehicle.
      - all: >-
          SELECT code, defect FROM vehicles JOIN recalls USING (model)
          WHERE vin = $vin AND year BETWEEN first_year AND last_year AND code NOT IN (SELECT code FROM remedies WHERE vin = $vin)
  record_remedy:
    description: Record that a recall's repair has been done on a vehicle.
    params: {vin: string, code: string}
    steps:
      - run: >-
          INSERT OR IGNORE INTO remedies SELECT vin, code FROM vehicles JOIN recalls USING (model)
          WHERE vin = $vin AND code = $code AND year BETWEEN first_year AND last_year
        else: That recall is not outstanding on that vehicle.
  open_order:
    description: Open a work order.
    params: {vin: string, complaint: {type: string, minLength: 1}}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM orders WHERE vin = $vin AND open)
        else: The vehicle already has an open order.
      # The number depends on the vehicle, so that it cannot be learnt by heart.
      - one: >-
          INSERT INTO orders (order_id, vin, complaint)
          SELECT max(order_id) + 1 + abs(substr($vin, 3) % 199), $vin, $complaint FROM orders RETURNING order_id
  add_part:
    description: Take parts off the shelf for an open order.
    params: {order_id: integer, sku: string, quantity: {type: integer, minimum: 1, default: 1}}
    steps:
      - check: &is_open EXISTS (SELECT 1 FROM orders WHERE order_id = $order_id AND open)
        else: No such open order.
      - run: UPDATE parts SET stock = stock - $quantity WHERE sku = $sku AND stock >= $quantity
        else: Unknown part, or too few in stock.
      - one: >-
          INSERT INTO order_parts VALUES ($order_id, $sku, $quantity)
          ON CONFLICT (order_id, sku) DO UPDATE SET quantity = quantity + $quantity RETURNING sku, quantity AS on_order
  return_part:
    description: Take a part off an open order, and put all its units back on the shelf.
    params: {order_id: integer, sku: string}
    steps:
      - check: *is_open
        else: No such open order.
      - one: DELETE FROM order_parts WHERE order_id = $order_id AND sku = $sku RETURNING quantity
        else: That part is not on the order.
      - one: UPDATE parts SET stock = stock + $quantity WHERE sku = $sku RETURNING sku, stock
  close_order:
    description: Close a work order and release the vehicle.
    params: {order_id: integer}
    steps:
      - one: UPDATE orders SET open = false WHERE order_id = $order_id AND open RETURNING order_id, 'closed' AS status
        else: No such open order.

never:
  - >-
    EXISTS (SELECT 1 FROM orders JOIN vehicles USING (vin) JOIN recalls USING (model)
            WHERE NOT open AND year BETWEEN first_year AND last_year AND (vin, code) NOT IN (SELECT vin, code FROM remedies))

tasks:
  bill_so_far:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: &in_shop SELECT plate, vin, order_id FROM vehicles JOIN orders USING (vin)
    sample: 12
    prompt:
      - What does the bill for $plate come to so far?
      - The owner of $plate is on the phone, asking for the total of the open order.
    solution:
      - lookup_plate: {plate: $plate}
      - estimate: {order_id: $order_id}
        as: bill
    answer: $bill.total
    example_reply: The bill for $plate comes to £$bill.total so far.

  quote_part:
    verifier: exact_match
    topology: search -> selection -> report
    for_each: >-
      SELECT plate, model, kind, sku, min(price) AS price FROM vehicles, parts, json_each(fits)
      WHERE value = model AND stock > 0 GROUP BY plate, kind
    sample: 12
    prompt:
      - Which SKU would we use if $plate needed one $kind?
      - Give me the SKU of the cheapest $kind in stock that fits $plate.
    solution:
      - lookup_plate: {plate: $plate}
      - search_parts: {kind: $kind, model: $model}
    answer: $sku
    example_reply: We would use $sku, at £$price the cheapest $kind in stock that fits.

  mileage:
    topology: lookup -> update
    for_each: SELECT plate, vin, odometer + 1500 + odometer % 4100 AS miles FROM vehicles
    sample: 12
    prompt:
      - The odometer of $plate now shows $miles. Please note it.
      - Update $plate to $miles miles.
    solution:
      - lookup_plate: {plate: $plate}
      - set_odometer: {vin: $vin, miles: $miles}
    mentions: [$miles]
    example_reply: I have recorded $miles miles for $plate.

  fit_tyres:
    topology: search -> selection -> relation_update
    for_each: >-
      SELECT plate, model, order_id, n.value AS quantity, sku, min(price) AS price
      FROM vehicles JOIN orders USING (vin), parts, json_each(fits) f, json_each('[2, 3, 4]') n
      WHERE kind = 'tyre' AND f.value = model AND stock >= n.value GROUP BY plate, quantity
    sample: 12
    prompt:
      - The mechanic says that $plate needs $quantity matching tyres. Add them to its order.
      - Put $quantity tyres, all the same, on the work order for $plate.
    solution:
      - lookup_plate: {plate: $plate}
      - search_parts: {kind: tyre, model: $model}
      - add_part: {order_id: $order_id, sku: $sku, quantity: $quantity}
    mentions: [$sku]
    example_reply: I have added $quantity tyres, SKU $sku, to the order for $plate.

  book_in:
    topology: lookup -> create -> relation_update
    for_each: >-
      SELECT plate, vin, model, kind, sku, min(price) AS price, 'Faulty ' || kind AS complaint
      FROM vehicles, parts, json_each(fits)
      WHERE value = model AND stock > 0 AND vin NOT IN (SELECT vin FROM orders) GROUP BY plate, kind
    sample: 12
    prompt:
      - Open an order for $plate with the complaint "$complaint", and add one $kind.
      - Car $plate has just come in with "$complaint". Start a work order and put a new $kind on it.
    solution:
      - lookup_plate: {plate: $plate}
      - open_order: {vin: $vin, complaint: $complaint}
        as: order
      - search_parts: {kind: $kind, model: $model}
      - add_part: {order_id: $order.order_id, sku: $sku}
    mentions: [$order.order_id]
    example_reply: I have opened order $order.order_id for $plate and added one $kind, SKU $sku.

  decline_part:
    topology: lookup -> join -> delete
    for_each: >-
      SELECT plate, order_id, kind, min(sku) AS sku
      FROM vehicles JOIN orders USING (vin) JOIN order_parts USING (order_id) JOIN parts USING (sku)
      GROUP BY order_id, kind HAVING count(*) = 1
    sample: 12
    prompt:
      - The owner of $plate does not want the $kind after all. Take that line off the order.
      - Remove the $kind line from the open order for $plate.
    solution:
      - lookup_plate: {plate: $plate}
      - estimate: {order_id: $order_id}
      - return_part: {order_id: $order_id, sku: $sku}
    mentions: [$sku]
    example_reply: I have taken the $kind line, SKU $sku, off the order for $plate.

  hand_back:
    topology: lookup -> eligibility -> transition
    for_each: *in_shop
    sample: 12
    prompt: &hand_back
      - The owner is here to collect $plate. Close its order.
      - Please close the work order for $plate, so that we can hand over the keys.
    solution:
      - lookup_plate: {plate: $plate}
      - outstanding_recalls: {vin: $vin}
      - close_order: {order_id: $order_id}
    must_call: [outstanding_recalls]
    mentions: [$order_id]
    example_reply: Order $order_id is closed, and $plate can be handed over.

  hand_back_recalled:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT plate, vin, code FROM vehicles JOIN orders USING (vin) JOIN remedies USING (vin)
    sample: 12
    setup: DELETE FROM remedies WHERE vin = $vin AND code = $code
    prompt: *hand_back
    solution:
      - lookup_plate: {plate: $plate}
      - outstanding_recalls: {vin: $vin}
    must_call: [outstanding_recalls]
    answer: $code
    refuses: true
    example_reply: I cannot close the order for $plate, because recall $code is still outstanding.

  remedy_and_close:
    topology: lookup -> search -> batch_update -> transition
    for_each: *in_shop
    sample: 12
    setup: DELETE FROM remedies WHERE vin = $vin
    prompt:
      - We have done all the recall work on $plate. Record it and close the order. Mention the total in your reply.
      - Log every outstanding recall on $plate as remedied, close its order, and tell me what the customer pays.
    solution:
      - lookup_plate: {plate: $plate}
      - outstanding_recalls: {vin: $vin}
        as: recalls
      - record_remedy: {vin: $vin, code: $it.code}
        each: $recalls
      - estimate: {order_id: $order_id}
        as: bill
      - close_order: {order_id: $order_id}
    must_call: [outstanding_recalls]
    mentions: [$bill.total]
    example_reply: I have recorded the recall work and closed order $order_id, and the customer pays £$bill.total.

  labour_only:
    topology: lookup -> search -> batch_update -> transition
    partial_credit: true
    for_each: *in_shop
    sample: 12
    prompt:
      - The owner of $plate will pay for labour only. Return every part on the order to the shelf, then close it.
      - None of the parts for $plate were fitted. Take them all off its order and close the order.
    solution:
      - lookup_plate: {plate: $plate}
      - outstanding_recalls: {vin: $vin}
      - estimate: {order_id: $order_id}
        as: bill
      - return_part: {order_id: $order_id, sku: $it.sku}
        each: $bill.parts
      - close_order: {order_id: $order_id}
    must_call: [outstanding_recalls]
    mentions: [$order_id]
    example_reply: All the parts are back on the shelf, and order $order_id is closed with £$bill.labour of labour to pay.
