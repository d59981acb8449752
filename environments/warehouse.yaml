name: warehouse
description: Stock control in a warehouse, with bins of limited size, put-away, picking and dispatch.
instructions: |
  You run stock control for a warehouse. Messages come from handheld scanners and are short. Answer in one short sentence.
  BINS. A bin holds at most its capacity in units, all products together. A move goes in full or not at all.
  If it does not fit, move nothing and say so, with the free units of the target bin.
  ZONES. A product is stored only in bins of its own zone.
  PICKING. Pick from the bin that holds the most of the product.
  DISPATCH. An order ships only when every line is fully picked. If one is not, change nothing and say so, with that line's SKU.
  Never pick unless you are told to.
  CONFIRMING. Stock moved, received or counted: give the units and the bin. Order changed or shipped: give its id.
  Screens are small. Leave out other bins, other SKUs and their figures.
max_steps: 18

state:
  products:
    key: sku
    fields: {sku: string, name: {type: string, unique: true}, zone: &zone {enum: [dry, chilled, caged]}}
    rows:
      - [SK-4817, rice, dry]
      - [SK-2290, flour, dry]
      - [SK-7351, lentils, dry]
      - [SK-6024, oats, dry]
      - [SK-9146, pasta, dry]
      - [SK-3578, butter, chilled]
      - [SK-8463, yoghurt, chilled]
      - [SK-1935, cheddar, chilled]
      - [SK-5702, tofu, chilled]
      - [SK-2681, cream, chilled]
      - [SK-7019, bleach, caged]
      - [SK-4256, matches, caged]
      - [SK-9830, batteries, caged]
      - [SK-3167, turpentine, caged]
      - [SK-6594, firelighters, caged]
  bins:
    key: bin
    fields: {bin: string, zone: *zone, capacity: integer}
    rows:
      query: >-
        SELECT char(65 + z.key) || '-' || (n.value + z.key * 2) AS bin, z.value AS zone,
               230 + (n.value * 7 + z.key * 31) % 90 AS capacity
        FROM json_each('["dry", "chilled", "caged"]') z, json_each('[11, 24, 37, 42, 58]') n
  stock:
    key: [bin, sku]
    fields: {bin: {ref: bins}, sku: {ref: products}, units: integer}
    rows:
      # Each product lies in three bins, in three different amounts.
      query: >-
        WITH p AS (SELECT sku, zone, row_number() OVER (PARTITION BY zone ORDER BY sku) AS n FROM products),
             b AS (SELECT bin, zone, row_number() OVER (PARTITION BY zone ORDER BY bin) AS n FROM bins)
        SELECT bin, sku, 14 + (substr(sku, 4) + b.n * 17) % 47 AS units FROM p JOIN b USING (zone) WHERE (p.n + b.n) % 5 < 3
  orders:
    key: order_id
    fields: {order_id: string, status: {enum: [open, shipped]}, dock: {type: integer, optional: true}}
    rows:
      query: >-
        WITH RECURSIVE seq(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM seq WHERE n < 12)
        SELECT 'SO-' || (20000 + n * 6173) AS order_id, 'open' AS status FROM seq
  order_lines:
    key: [order_id, sku]
    fields: {order_id: {ref: orders}, sku: {ref: products}, ordered: integer, picked: {type: integer, default: 0}}
    rows:
      # Three to five lines for each order.
      query: >-
        SELECT order_id, sku, 2 + mix % 11 AS ordered
        FROM (SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY mix, sku) AS n
              FROM (SELECT order_id, sku, substr(order_id, 4) * substr(sku, 4) % 211 AS mix FROM orders, products))
        WHERE n <= 3 + substr(order_id, 4) % 3

tools:
  find_product:
    description: Get a product's SKU and zone from its name.
    params: {name: string}
    steps:
      - one: SELECT sku, zone FROM products WHERE name = lower($name)
        else: No such product.
  locate:
    description: Show where a SKU is stored, and its total units.
    params: {sku: string}
    steps:
      - one: >-
          SELECT json_group_array(json_object('bin', bin, 'units', units)) AS bins, sum(units) AS total
          FROM stock WHERE sku = $sku GROUP BY sku
        else: No stock of that SKU.
  scan_bin:
    description: Show what a bin holds and how many units are free.
    params: {bin: string}
    steps:
      - one: >-
          SELECT zone, capacity - (SELECT coalesce(sum(units), 0) FROM stock WHERE bin = $bin) AS free,
                 (SELECT json_group_array(json_object('sku', sku, 'units', units)) FROM stock WHERE bin = $bin) AS contents
          FROM bins WHERE bin = $bin
        else: No such bin.
  list_bins:
    description: List the bins of a zone, with their free units.
    params: {zone: *zone}
    steps:
      - all: >-
          SELECT bin, capacity - coalesce(sum(units), 0) AS free FROM bins LEFT JOIN stock USING (bin)
          WHERE zone = $zone GROUP BY bin
  receive:
    description: Put newly delivered units in a bin.
    params: {sku: string, bin: string, units: &units {type: integer, minimum: 1}}
    steps:
      - &same_zone
        check: EXISTS (SELECT 1 FROM bins JOIN products USING (zone) WHERE bin = $bin AND sku = $sku)
        else: The bin or SKU is unknown, or their zones differ.
      - &add
        run: INSERT INTO stock VALUES ($bin, $sku, $units) ON CONFLICT (bin, sku) DO UPDATE SET units = units + $units
      - &fits
        check: SELECT sum(units) <= capacity FROM stock JOIN bins USING (bin) WHERE bin = $bin
        else: Bin $bin has no room for that many.
      - &report
        one: SELECT bin, capacity - sum(units) AS free FROM bins JOIN stock USING (bin) WHERE bin = $bin GROUP BY bin
  move:
    description: Move units of a SKU from from_bin into bin.
    params: {sku: string, from_bin: string, bin: string, units: *units}
    steps:
      - *same_zone
      - &take
        run: UPDATE stock SET units = units - $units WHERE bin = $from_bin AND sku = $sku AND units >= $units
        else: Bin $from_bin does not hold that many.
      - &tidy
        run: DELETE FROM stock WHERE units = 0
      - *add
      - *fits
      - *report
  record_count:
    description: Overwrite the units of a SKU in a bin with what was counted.
    params: {sku: string, bin: string, units: {type: integer, minimum: 0}}
    steps:
      - run: UPDATE stock SET units = $units WHERE bin = $bin AND sku = $sku
        else: That SKU is not recorded in that bin.
      - *tidy
  get_order:
    description: Show an order and its lines.
    params: {order_id: string}
    steps:
      - one: >-
          SELECT status, json_group_array(json_object('sku', sku, 'ordered', ordered, 'picked', picked)) AS lines
          FROM orders JOIN order_lines USING (order_id) WHERE order_id = $order_id GROUP BY order_id
        else: No such order.
  pick:
    description: Take units from a bin for a line of an order.
    params: {order_id: string, sku: string, from_bin: string, units: *units}
    steps:
      - run: >-
          UPDATE order_lines SET picked = picked + $units
          WHERE order_id = $order_id AND sku = $sku AND picked + $units <= ordered
        else: The order does not need that many of that SKU.
      - *take
      - *tidy
  drop_line:
    description: Remove a line from an order, if none of it has been picked.
    params: {order_id: string, sku: string}
    steps:
      - run: DELETE FROM order_lines WHERE order_id = $order_id AND sku = $sku AND picked = 0
        else: There is no such line, or picking has begun.
  ship:
    description: Send an order out through a dock, picked or not. This cannot be undone.
    params: {order_id: string, dock: {type: integer, minimum: 1, maximum: 9}}
    steps:
      - run: UPDATE orders SET status = 'shipped', dock = $dock WHERE order_id = $order_id AND status = 'open'
        else: No open order has that id.

tasks:
  on_hand:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: SELECT name, sku, sum(units) AS total FROM products JOIN stock USING (sku) GROUP BY sku
    sample: 12
    prompt:
      - Total units of $name, all bins?
      - How many units of $name on hand?
    solution:
      - find_product: {name: $name}
      - locate: {sku: $sku}
    answer: $total
    example_reply: There are $total units of $name on hand across all bins.

  roomier_bin:
    verifier: exact_match
    topology: lookup -> compare -> report
    for_each: >-
      WITH room AS (SELECT bin, capacity - sum(units) AS free FROM bins JOIN stock USING (bin) GROUP BY bin)
      SELECT a.bin AS one, b.bin AS other, iif(a.free > b.free, a.bin, b.bin) AS bin, max(a.free, b.free) AS free
      FROM room a, room b WHERE a.free <> b.free
    sample: 12
    prompt:
      - Of $one and $other, which has more free room? Send that bin and its free units. Skip the other's figure.
      - Check $one and $other. Which has more free units, and how many? No need for the other's count.
    solution:
      - scan_bin: {bin: $one}
      - scan_bin: {bin: $other}
    answer: $bin
    mentions: [$free]
    example_reply: Bin $bin has more room, with $free units free.

  cycle_count:
    topology: lookup -> update
    for_each: SELECT name, sku, bin, units - 1 - units % 5 AS counted FROM stock JOIN products USING (sku)
    sample: 12
    prompt:
      - Counted $counted units of $name in $bin. Fix the record.
      - Cycle count for $bin, $name, $counted units. Please record.
    solution:
      - find_product: {name: $name}
      - record_count: {sku: $sku, bin: $bin, units: $counted}
    mentions: [$counted]
    example_reply: Recorded $counted units of $name in $bin.

  move_stock:
    topology: lookup -> capacity -> transfer
    for_each: &moves >-
      SELECT name, sku, s.bin AS source, b.bin AS target, units, 1 + (units + capacity) % 13 AS free
      FROM stock s JOIN products USING (sku) JOIN bins b USING (zone) WHERE b.bin <> s.bin
    sample: 12
    prompt: &move
      - Move all the $name in $source to $target.
      - Shift the $name from $source into $target, the whole lot.
    solution:
      - find_product: {name: $name}
      - locate: {sku: $sku}
      - scan_bin: {bin: $target}
      - move: {sku: $sku, from_bin: $source, bin: $target, units: $units}
    mentions: [$units]
    example_reply: Moved all $units units of $name from $source to $target.

  move_no_room:
    topology: lookup -> capacity -> refusal
    for_each: *moves
    sample: 12
    setup: UPDATE bins SET capacity = $free + (SELECT sum(units) FROM stock WHERE bin = $target) WHERE bin = $target
    prompt: *move
    solution:
      - find_product: {name: $name}
      - locate: {sku: $sku}
      - scan_bin: {bin: $target}
    must_call: [[scan_bin, list_bins]]
    answer: $free
    refuses: true
    example_reply: Cannot move the $name, because $target has room for only $free more.

  put_away:
    topology: lookup -> capacity -> create
    for_each: >-
      WITH room AS (SELECT bin, zone, capacity - sum(units) AS free FROM bins JOIN stock USING (bin) GROUP BY bin),
           ranked AS (SELECT *, rank() OVER (PARTITION BY zone ORDER BY free DESC) AS place FROM room)
      SELECT name, sku, zone, a.bin AS roomiest, b.bin AS runner_up, b.free - substr(sku, 4) % (b.free - c.free) AS units
      FROM products JOIN ranked a USING (zone) JOIN ranked b USING (zone) JOIN ranked c USING (zone)
      WHERE (a.place, b.place, c.place) = (1, 2, 3)
    sample: 12
    prompt:
      - Delivery in, $units units of $name. Put it all in one bin that has room.
      - Book in $units units of $name. Any single bin that fits them.
    solutions: # Exactly two bins have room.
      - - find_product: {name: $name}
        - list_bins: {zone: $zone}
        - receive: {sku: $sku, bin: $roomiest, units: $units}
          as: put
      - - find_product: {name: $name}
        - list_bins: {zone: $zone}
        - receive: {sku: $sku, bin: $runner_up, units: $units}
          as: put
    mentions: [$put.bin]
    example_reply: Booked $units units of $name into bin $put.bin.

  cut_line:
    topology: lookup -> join -> delete
    for_each: SELECT order_id, sku, name FROM order_lines JOIN products USING (sku)
    sample: 12
    prompt:
      - Customer cancelled the $name on $order_id. Remove it.
      - Take $name off order $order_id.
    solution:
      - find_product: {name: $name}
      - get_order: {order_id: $order_id}
      - drop_line: {order_id: $order_id, sku: $sku}
    mentions: [$order_id]
    example_reply: Removed the $name from order $order_id.

  dispatch:
    topology: lookup -> eligibility -> transition
    for_each: SELECT order_id, 1 + substr(order_id, 4) % 7 AS dock FROM orders
    sample: 12
    setup: UPDATE order_lines SET picked = ordered WHERE order_id = $order_id
    prompt: &dispatch
      - Truck at dock $dock. Ship $order_id.
      - Send $order_id out through dock $dock.
    solution:
      - get_order: {order_id: $order_id}
      - ship: {order_id: $order_id, dock: $dock}
    must_call: [get_order]
    mentions: [$order_id]
    example_reply: Order $order_id was fully picked and has shipped from dock $dock.

  dispatch_short:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT order_id, sku, 1 + substr(order_id, 4) % 7 AS dock FROM order_lines
    sample: 12
    setup: UPDATE order_lines SET picked = ordered - (sku = $sku) WHERE order_id = $order_id
    prompt: *dispatch
    solution:
      - get_order: {order_id: $order_id}
    must_call: [get_order]
    answer: $sku
    refuses: true
    example_reply: Cannot ship $order_id, because line $sku is not fully picked.

  clear_bin:
    topology: lookup -> search -> batch_update
    for_each: >-
      WITH load AS (SELECT bin, zone, capacity, sum(units) AS units FROM bins JOIN stock USING (bin) GROUP BY bin)
      SELECT a.bin AS source, b.bin AS target FROM load a JOIN load b USING (zone)
      WHERE a.bin <> b.bin AND a.units + b.units <= b.capacity
    sample: 12
    prompt:
      - Rack damage at $source. Move everything in it to $target.
      - Empty $source into $target.
    solution:
      - scan_bin: {bin: $source}
        as: scan
      - scan_bin: {bin: $target}
      - move: {sku: $it.sku, from_bin: $source, bin: $target, units: $it.units}
        each: $scan.contents
    mentions: [$target]
    example_reply: >-
      Emptied $source into $target, moving $scan.contents.0.units units of $scan.contents.0.sku, $scan.contents.1.units of
      $scan.contents.1.sku and $scan.contents.2.units of $scan.contents.2.sku.

  pick_and_ship:
    topology: lookup -> search -> selection -> batch_update -> transition
    for_each: >-
      SELECT order_id, 1 + substr(order_id, 4) % 7 AS dock,
             json_group_array(json_object('sku', sku, 'bin', bin, 'units', ordered)) AS picks
      FROM order_lines JOIN (SELECT sku, bin, max(units) FROM stock GROUP BY sku) USING (sku) GROUP BY order_id
    sample: 12
    prompt:
      - Pick all of $order_id, then ship it from dock $dock.
      - Rush job. Pick every line of $order_id and send it out through dock $dock.
    solution:
      - get_order: {order_id: $order_id}
      - locate: {sku: $it.sku}
        each: $picks
      - pick: {order_id: $order_id, sku: $it.sku, from_bin: $it.bin, units: $it.units}
        each: $picks
      - ship: {order_id: $order_id, dock: $dock}
    never:
      - EXISTS (SELECT 1 FROM orders JOIN order_lines USING (order_id) WHERE status = 'shipped' AND picked < ordered)
    mentions: [$order_id]
    example_reply: Picked every line of $order_id and shipped it from dock $dock.
