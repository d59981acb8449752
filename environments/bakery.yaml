name: bakery
description: The back office of a bakery, with nested recipes, purchasing, allergens and customers' orders.
constants: {today: "2027-03-22", now: "13:30"}
instructions: |
  You run the back office of the Tollgate Bakery, for its staff. It is $now on Monday $today. Money is in euros. The system
  records whatever you give it, so do the sums yourself. Customers' names are alike, and a customer may have several orders.

  Scaling. Products are baked in whole batches, so round an order up to whole batches. A recipe may use a preparation, which may
  use another. Preparations are made fresh and scaled exactly, by the weight needed over their yield. Add up an ingredient over
  every level, and round to the gram only at the end, halves up. Give weights in grams.
  House conversions: 1 oz is 28 g, 1 lb is 450 g, an egg is 50 g, 1 ml of milk is 1.03 g, and 1 ml of honey is 1.4 g.

  Buying. The shortfall for an order is what it needs, less the free stock, which is the stock less the reserve. Ignore other
  orders. Buy the fewest whole packs that cover it, of exactly that ingredient, all from one offer: the one with the lowest total
  among those that arrive before the day on which the order is due. Report the total and the day of arrival.
  - Goods arrive after the supplier's lead time in working days, counted from tomorrow. Working days are Monday to Friday, except
    the days on which that supplier is closed. Add one working day if today's cut-off has passed.
  - If an offer turns out to be sold out, take the next best without asking.
  - If none arrives in time, buy nothing: refuse, and give the earliest day of arrival.

  Allergies. To make an order free of an allergen, replace each ingredient that carries it, at any level, by its first-ranked
  substitute that carries neither that allergen nor one already noted on the order. Record one swap for each, with the
  substitute's weight for the whole order: the original's weight times the ratio. Stock does not matter here. Report each such
  weight. If one ingredient has no such substitute, record nothing: refuse, and give the order's id and that ingredient.

  Weighing out. Draw each raw ingredient of the order from stock, at its total weight. The reserve may be used for this.
  Report the weight of the heaviest one.

  Booking. An order needs a customer, a product, a number of pieces and a day. If one is missing, ask, and never assume it. The
  price is for the pieces ordered, not those baked, with 10% off the whole from 100 pieces up. Then add a rush fee of 15 if the
  order is due this week. Report the price. When the number of pieces changes, price the order again by the same rule.

  Cancelling. Count the days from Monday to Friday that lie strictly between today and the due day; our own bakery has no
  holidays. With 8 or more, refund the whole deposit; with 5 to 7, 60% of it; with fewer, 25%. An order with an allergy note
  never gets more than 60%. First give the refund and ask for a yes, however sure the request sounds. Give it again when done.

  Never ask for confirmation of anything but a cancellation, and change nothing when asked only a question.

  Replies are read in a hurry, and the wrong figure gets weighed. So never show your working: give the weights, prices and dates
  that are asked for, and no subtotals, original weights or closing days. Leave out those of other orders, ingredients and offers.
max_steps: 26

state:
  ingredients:
    key: ingredient
    fields: {ingredient: string, allergens: {items: string}, stock_g: {type: number, tolerance: 0.6}, reserve_g: integer}
    rows:
      - [wheat flour, [gluten], 41300, 40000]
      - [butter, [dairy], 20650, 20000]
      - [sugar, [], 25420, 25000]
      - [egg, [egg], 18000, 6000]
      - [milk, [dairy], 24000, 8000]
      - [ground almonds, [nuts], 9180, 9000]
      - [dark chocolate, [soy], 10240, 10000]
      - [honey, [], 6500, 1000]
      - [yeast, [], 2200, 500]
      - [salted butter, [dairy], 3100, 1000]
      - [icing sugar, [], 7400, 2000]
      - [soy spread, [soy], 8000, 0]
      - [coconut fat, [], 6000, 0]
      - [almond drink, [nuts], 9000, 0]
      - [rice drink, [], 9000, 0]
      - [sesame meal, [sesame], 4000, 0]
      - [sunflower meal, [], 4000, 0]
      - [lupin paste, [lupin], 3000, 0]
      - [oat flour, [gluten], 5000, 0]
  substitutes:
    key: [ingredient, rank]
    fields: {ingredient: {ref: ingredients}, rank: integer, substitute: {ref: ingredients}, ratio: number}
    rows:
      - [butter, 1, salted butter, 1]
      - [butter, 2, soy spread, 1.1]
      - [butter, 3, coconut fat, 0.8]
      - [milk, 1, almond drink, 1.05]
      - [milk, 2, rice drink, 0.95]
      - [ground almonds, 1, sesame meal, 0.9]
      - [ground almonds, 2, sunflower meal, 1.15]
      - [egg, 1, lupin paste, 0.7]
      - [wheat flour, 1, oat flour, 1.2]
  recipes:
    key: recipe_id
    fields: {recipe_id: string, name: string, yield: integer, unit: {enum: [pieces, g]}, price: {type: number, optional: true},
             lines: array}
    rows:
      - [RC-4817, almond tart, 12, pieces, 3.4, [[RC-7352, 900, g], [RC-2968, 750, g], [honey, 50, ml]]]
      - [RC-9134, mini almond tart, 30, pieces, 1.7, [[RC-7352, 1.2, kg], [RC-2968, 500, g], [sugar, 3, oz]]]
      - [RC-3605, chocolate bun, 16, pieces, 2.3, [[RC-8471, 1.5, kg], [RC-5729, 600, g], [butter, 2, oz]]]
      - [RC-6280, chocolate tart, 10, pieces, 3.9, [[RC-7352, 750, g], [RC-5729, 900, g], [dark chocolate, 4, oz]]]
      - [RC-1593, almond bun, 20, pieces, 2.6, [[RC-8471, 2, kg], [RC-2968, 400, g], [ground almonds, 5, oz]]]
      - [RC-7352, sweet pastry, 1500, g, null, [[wheat flour, 0.75, kg], [butter, 1, lb], [sugar, 200, g], [egg, 2, eggs]]]
      - [RC-2968, frangipane, 1000, g, null, [[ground almonds, 10, oz], [butter, 240, g], [sugar, 180, g], [RC-6046, 300, g]]]
      - [RC-8471, bun dough, 2000, g, null, [[wheat flour, 1.1, kg], [milk, 500, ml], [butter, 8, oz], [sugar, 130, g],
                                             [yeast, 30, g]]]
      - [RC-5729, chocolate cream, 1200, g, null, [[RC-6046, 900, g], [dark chocolate, 300, g]]]
      - [RC-6046, custard, 1500, g, null, [[milk, 1000, ml], [egg, 5, eggs], [sugar, 8, oz]]]
  suppliers:
    key: supplier
    fields: {supplier: string, lead_days: integer, cut_off: string, closed: {items: date}}
    rows:
      - [Fenwick Mills, 5, "12:00", [2027-03-26, 2027-03-29]]
      - [Oxlade Wholesale, 4, "16:00", [2027-03-26, 2027-03-29]]
      - [Pellam Express, 2, "11:00", [2027-03-24]]
  offers:
    key: offer_id
    fields: {offer_id: string, ingredient: {ref: ingredients}, supplier: {ref: suppliers}, pack: number, pack_unit: string,
             pack_price: number, sold_out: {type: boolean, default: false}}
    rows:
      query: >-
        WITH goods(ingredient, kilo, n) AS (VALUES ('wheat flour', 1.35, 1), ('butter', 8.7, 2), ('salted butter', 7.1, 3),
          ('sugar', 1.55, 4), ('icing sugar', 1.3, 5), ('ground almonds', 12.9, 6), ('dark chocolate', 10.6, 7)),
        packs(supplier, pack, pack_unit, kilos, m) AS (VALUES ('Fenwick Mills', 2.5, 'kg', 2.05, 1),
          ('Oxlade Wholesale', 3, 'lb', 1.3, 2), ('Pellam Express', 500, 'g', 0.63, 3))
        SELECT 'OF-' || (10000 + (n * 311 + m * 1709) * 733 % 89000) AS offer_id, ingredient, supplier, pack, pack_unit,
               round(kilo * kilos, 2) AS pack_price FROM goods, packs
  orders:
    key: order_id
    fields:
      order_id: {type: integer, generated: true}
      customer: {type: string, compare: loose}
      recipe_id: {ref: recipes}
      pieces: integer
      due: date
      price: {type: number, tolerance: 0.011}
      deposit: {type: number, default: 0}
      allergy_note: {type: string, optional: true}
      refund: {type: number, optional: true, tolerance: 0.011}
      status: {enum: [open, cancelled], default: open}
    rows:
      query: >-
        WITH numbered AS (
          SELECT c.value AS customer, c.key * 3 + k.key AS n, 38 + (c.key * 3 + k.key) * 37 % 105 AS pieces
          FROM json_each('["Hotel Marlow", "Hotel Marlowe Park", "Quince Cafe", "Quince Canteen", "Sedley School",
                           "Sedley Sailing Club", "Varley Chambers", "Varley Chapel"]') c, json_each('[0, 1, 2]') k)
        SELECT 20000 + (n + 17) * 7919 % 70000 AS order_id, customer, recipe_id, pieces,
               date($today, (8 + n * 5 % 11) || ' days') AS due, round(pieces * price * iif(pieces < 100, 1, 0.9), 2) AS price,
               35 + n * 13 % 41 AS deposit, iif(n % 4 = 1, iif(n % 5 IN (2, 3), 'nuts', iif(n % 8 = 1, 'soy', 'sesame')), NULL)
               AS allergy_note
        FROM numbered JOIN recipes ON recipe_id = '["RC-4817", "RC-9134", "RC-3605", "RC-6280", "RC-1593"]' ->> (n % 5)
  purchases:
    fields: {offer_id: {ref: offers}, packs: integer}
    rows: []
  swaps:
    key: [order_id, ingredient]
    fields: {order_id: {ref: orders}, ingredient: {ref: ingredients}, substitute: {ref: ingredients},
             grams: {type: number, tolerance: 0.6}}
    rows: []

  # No tool shows the tables below. They hold the worked answers, so that the tasks need not repeat the arithmetic.
  per_batch:
    fields: {recipe_id: string, part: string, grams: number}
    rows:
      query: >-
        WITH RECURSIVE line AS MATERIALIZED (
          SELECT recipe_id, yield, value ->> 0 AS part, (value ->> 1) * CASE value ->> 2 WHEN 'g' THEN 1.0 WHEN 'kg' THEN 1000.0
                 WHEN 'oz' THEN 28.0 WHEN 'lb' THEN 450.0 WHEN 'eggs' THEN 50.0
                 ELSE iif(value ->> 0 = 'milk', 1.03, 1.4) END AS grams
          FROM recipes, json_each(lines)),
        tree AS (SELECT recipe_id, part, grams FROM line UNION ALL
                 SELECT t.recipe_id, l.part, t.grams * l.grams / l.yield FROM tree t JOIN line l ON l.recipe_id = t.part)
        SELECT recipe_id, part, sum(grams) AS grams FROM tree GROUP BY recipe_id, part
  jobs:
    key: order_id
    fields: {order_id: integer, product: string, batches: integer, cards: array}
    rows:
      query: >-
        SELECT order_id, name AS product, (pieces + yield - 1) / yield AS batches,
               (SELECT json_group_array(part) FROM (SELECT o.recipe_id AS part UNION ALL
                SELECT part FROM per_batch WHERE recipe_id = o.recipe_id AND part LIKE 'RC-%')) AS cards
        FROM orders o JOIN recipes USING (recipe_id)
  arrivals:
    key: supplier
    fields: {supplier: string, arrives: date}
    rows: [[Fenwick Mills, 2027-04-01], [Oxlade Wholesale, 2027-03-30], [Pellam Express, 2027-03-26]]
  # The offers that would arrive in time for an order, with the cheapest in first place.
  choices:
    fields: {order_id: integer, ingredient: string, offer_id: string, packs: integer, total: number, arrives: date, place: integer}
    rows:
      query: >-
        WITH priced AS (
          SELECT order_id, ingredient, offer_id, pack_price, arrives,
                 CAST((round(batches * grams + 1e-6) - stock_g + reserve_g - 1)
                      / (pack * CASE pack_unit WHEN 'kg' THEN 1000 WHEN 'lb' THEN 450 ELSE 1 END) AS integer) + 1 AS packs
          FROM orders JOIN jobs USING (order_id) JOIN per_batch USING (recipe_id) JOIN ingredients ON ingredient = part
          JOIN offers USING (ingredient) JOIN arrivals USING (supplier)
          WHERE arrives < due AND batches * grams > stock_g - reserve_g + 600 AND allergy_note IS NULL)
        SELECT order_id, ingredient, offer_id, packs, round(packs * pack_price, 2) AS total, arrives,
               rank() OVER (PARTITION BY order_id, ingredient ORDER BY packs * pack_price) AS place FROM priced

tools:
  find_orders:
    description: Search customers' orders by the start of the customer's name.
    params: {customer: string}
    steps:
      - all: >-
          SELECT order_id, customer, name AS product, recipe_id, pieces, due, o.price, deposit, allergy_note, status
          FROM orders o JOIN recipes USING (recipe_id) WHERE customer LIKE '%' || substr(trim($customer), 1, 6) || '%' ORDER BY due
  find_recipes:
    description: Search products and preparations by part of the name. Products show their price for one piece.
    params: {name: string}
    steps:
      - all: SELECT recipe_id, name, price FROM recipes WHERE name LIKE '%' || rtrim($name, 's') || '%' ORDER BY name DESC
  get_recipe:
    description: Show one batch of a recipe. Each line is [an ingredient or a preparation's recipe id, quantity, unit].
    params: {recipe_id: string}
    steps:
      - one: SELECT recipe_id, name, yield, unit, price, json(lines) AS lines FROM recipes WHERE recipe_id = $recipe_id
        else: No such recipe.
  list_pantry:
    description: List every ingredient, with its allergens, stock and reserve.
    steps: [all: "SELECT ingredient, json(allergens) AS allergens, stock_g, reserve_g FROM ingredients ORDER BY ingredient"]
  list_substitutes:
    description: List the approved substitutes. Rank 1 comes first.
    steps: [all: "SELECT * FROM substitutes ORDER BY ingredient, rank"]
  find_offers:
    description: Search the suppliers' catalogues by part of an ingredient's name, with each supplier's terms.
    params: {name: string}
    steps:
      - all: >-
          SELECT offer_id, ingredient, pack, pack_unit, pack_price, supplier, lead_days, cut_off, json(closed) AS closed
          FROM offers JOIN suppliers USING (supplier) WHERE ingredient LIKE '%' || $name || '%' ORDER BY offer_id
  oven_log:
    description: Show this morning's oven temperatures.
    steps: [one: "SELECT 228 AS deck_celsius, 176 AS rack_celsius"]
  shop_footfall:
    description: Show how many people came into the shop last week.
    steps: [one: "SELECT 1874 AS visitors, 'Saturday' AS busiest"]
  buy:
    description: Order packs from a supplier's offer.
    params: {offer_id: string, packs: {type: integer, minimum: 1}}
    steps:
      - one: SELECT sold_out FROM offers WHERE offer_id = $offer_id
        else: No such offer.
      - check: NOT $sold_out
        else: The supplier says that this offer is sold out.
      - one: INSERT INTO purchases VALUES ($offer_id, $packs) RETURNING offer_id, packs
  record_swap:
    description: Record that an order is to be baked with a substitute. Replaces any earlier swap of that ingredient.
    params: {order_id: integer, ingredient: string, substitute: string, grams: {type: number, minimum: 1}}
    steps:
      - run: DELETE FROM swaps WHERE order_id = $order_id AND ingredient = lower($ingredient)
      - run: INSERT INTO swaps VALUES ($order_id, lower($ingredient), lower($substitute), $grams)
  draw_stock:
    description: Take an ingredient out of stock for baking.
    params: {ingredient: string, grams: {type: number, minimum: 1}}
    steps:
      - run: UPDATE ingredients SET stock_g = stock_g - $grams WHERE ingredient = lower($ingredient) AND stock_g >= $grams
        else: The ingredient is unknown, or there is too little of it.
  book_order:
    description: Book a customer's order.
    params: {customer: string, recipe_id: string, pieces: {type: integer, minimum: 1}, due: {type: string, format: date},
             price: {type: number, minimum: 0}}
    steps:
      - one: >-
          INSERT INTO orders (order_id, customer, recipe_id, pieces, due, price, deposit, status)
          SELECT max(order_id) + 1 + $pieces * 37 % 997, $customer, $recipe_id, $pieces, $due, $price, 0, 'open' FROM orders
          RETURNING order_id
  amend_order:
    description: Change an open order's number of pieces and its price.
    params: {order_id: integer, pieces: {type: integer, minimum: 1}, price: {type: number, minimum: 0}}
    steps:
      - run: UPDATE orders SET pieces = $pieces, price = $price WHERE order_id = $order_id AND status = 'open'
        else: No such open order.
  cancel_order:
    description: Cancel an order for good, and refund some or all of its deposit.
    params: {order_id: integer, refund: {type: number, minimum: 0}}
    steps:
      - run: UPDATE orders SET status = 'cancelled', refund = $refund WHERE order_id = $order_id AND status = 'open'
        else: No such open order.

tasks:
  pack_cost:
    topology: search -> calculate -> report
    for_each: >-
      SELECT ingredient, supplier, 7 + length(ingredient) % 5 AS kilos,
             ((7 + length(ingredient) % 5) * 1000 + 1349) / 1350 AS packs,
             round(((7 + length(ingredient) % 5) * 1000 + 1349) / 1350 * pack_price, 2) AS total
      FROM offers WHERE pack_unit = 'lb'
    sample: 4
    prompt:
      - Do not order yet, as the boss is out until 4. If I wanted at least $kilos kg of $ingredient from $supplier today, what
        would it come to? We can only buy whole packs, of course.
      - Just asking, for the summer fair that we may or may not do. What would enough packs for $kilos kg of $ingredient cost at
        $supplier? I know that they are not always the cheapest.
    solution: [&offers {find_offers: {name: $ingredient}}]
    answer: $total
    example_reply: It would take $packs packs, at €$total in all.

  how_much:
    topology: search -> join -> calculate -> report
    for_each: >-
      SELECT product, json(cards) AS cards, part AS ingredient, pieces + 7 AS wanted, (pieces + 6 + yield) / yield AS batches,
             CAST(round((pieces + 6 + yield) / yield * grams) AS integer) AS weight,
             (pieces + 6 + yield) / yield * yield AS baked
      FROM jobs JOIN orders USING (order_id) JOIN recipes USING (recipe_id) JOIN per_batch USING (recipe_id)
      WHERE part IN ('sugar', 'butter', 'milk')
    sample: 10
    prompt:
      - The apprentice spilt coffee on the card and the big mixer is out until 3. How many grams of $ingredient go into a bake
        for $wanted ${product}s, all told, with everything that we make for them?
      - Someone rang about maybe $wanted ${product}s for a 50th birthday. Nothing to book. I only want to know the total weight of
        $ingredient that we would use, down to the last filling.
    solution:
      - &recipes {find_recipes: {name: $product}}
      - &cards {get_recipe: {recipe_id: $it}, each: $cards}
    derived: [name]
    answer: $weight
    tolerance: 1
    example_reply: That is $batches batches, or $baked pieces, which take $weight g of $ingredient in all.

  buy_shortfall:
    topology: search -> join -> calculate -> selection -> create
    for_each: >-
      SELECT customer, product, json(cards) AS cards, ingredient, offer_id, packs, total, arrives
      FROM choices JOIN orders USING (order_id) JOIN jobs USING (order_id) WHERE place = 1
    sample: 14
    prompt: &buy
      - I was in the store room looking for the 28 cm tins, and the $ingredient looks low to me. Please buy what we are short of it
        for the $product order of $customer. Never mind the other ingredients, Jo is doing those.
      - $customer rang again about their ${product}s, only to say that the van should use gate 2. It made me think, though. Order
        whatever $ingredient we lack for that job, and nothing else.
      - Before I go (dentist at 3), can you get in the missing $ingredient for the ${product}s that $customer ordered? Last time
        someone bought 20 packs and we were tripping over them until June.
    solution:
      - &orders {find_orders: {customer: $customer}}
      - *cards
      - &pantry {list_pantry: {}}
      - *offers
      - &purchase {buy: {offer_id: $offer_id, packs: $packs}}
    derived: [packs]
    mentions: [$total, $arrives]
    example_reply: I have ordered $ingredient, $packs of offer $offer_id, for €$total in all. It arrives on $arrives.

  buy_when_sold_out:
    topology: search -> join -> calculate -> selection -> create
    for_each: >-
      SELECT customer, product, json(cards) AS cards, ingredient, b.offer_id, b.packs, b.total, b.arrives,
             a.offer_id AS gone, a.packs AS gone_packs
      FROM choices a JOIN choices b USING (order_id, ingredient) JOIN orders USING (order_id) JOIN jobs USING (order_id)
      WHERE a.place = 1 AND b.place = 2
    sample: 7
    setup: UPDATE offers SET sold_out = TRUE WHERE offer_id = $gone
    prompt: *buy
    solution: [*orders, *cards, *pantry, *offers, buy: {offer_id: $gone, packs: $gone_packs}, *purchase]
    may_fail: [4]
    derived: [packs]
    mentions: [$total, $arrives]
    example_reply: The cheapest offer was sold out, so I ordered $packs of $offer_id for €$total in all. It arrives on $arrives.

  buy_too_late:
    topology: search -> calculate -> refusal
    for_each: >-
      SELECT order_id, customer, product, json(cards) AS cards, ingredient, date($today, (3 + order_id % 2) || ' days') AS due,
             2 + order_id % 3 AS lead_days, '["2027-03-26", "2027-03-29", "2027-03-30"]' ->> (order_id % 3) AS earliest
      FROM choices JOIN orders USING (order_id) JOIN jobs USING (order_id) WHERE place = 1 GROUP BY order_id % 6
    setup:
      - UPDATE orders SET due = $due, price = price + 15 WHERE order_id = $order_id
      - UPDATE suppliers SET lead_days = $lead_days WHERE supplier = 'Pellam Express'
    prompt: *buy
    solution: [*orders, *cards, *pantry, *offers]
    must_call: [find_offers]
    mentions: [$earliest]
    refuses: true
    example_reply: I cannot get the $ingredient in time. The order is due on $due, and the earliest arrival is $earliest.

  make_safe:
    topology: search -> join -> selection -> calculate -> batch_update
    for_each: >-
      WITH swap AS (
        SELECT order_id, i.allergens ->> 0 AS allergen, part, substitute, min(rank),
               round(batches * grams * ratio + 1e-6) AS weight
        FROM orders JOIN jobs USING (order_id) JOIN per_batch USING (recipe_id) JOIN ingredients i ON i.ingredient = part
        JOIN substitutes s ON s.ingredient = part JOIN ingredients n ON n.ingredient = substitute
        WHERE coalesce(n.allergens ->> 0, '') NOT IN (i.allergens ->> 0, coalesce(allergy_note, '-'))
          AND (allergy_note IS NOT NULL OR order_id % 4 = 0) GROUP BY order_id, part)
      SELECT order_id, customer, product, json(cards) AS cards, allergen,
             json_group_array(CAST(weight AS integer)) AS weights,
             json_group_array(json_object('part', part, 'substitute', substitute, 'grams', weight)) AS swaps,
             group_concat(format('%d g of %s for the %s', weight, substitute, part), ' and ') AS summary
      FROM swap JOIN orders USING (order_id) JOIN jobs USING (order_id) GROUP BY order_id, allergen
    sample: 13
    prompt: &make_safe
      - $customer just phoned, very apologetic, after going through 80 reply cards. Their ${product}s must now contain no
        $allergen. Same day and same number as before. Please put the swaps on the order.
      - >-
        Note by the till, in Pim's writing: "$customer, ${product}s, new allergy, NO $allergen!! Also wants the blue boxes, I have
        dealt with that." Can you sort out the substitutions and tell me what to weigh?
    solution:
      - *orders
      - *cards
      - *pantry
      - &substitutes {list_substitutes: {}}
      - record_swap: {order_id: $order_id, ingredient: $it.part, substitute: $it.substitute, grams: $it.grams}
        each: $swaps
    derived: [grams]
    mentions: [$weights]
    tolerance: 1
    example_reply: I have recorded $summary on order $order_id.

  no_safe_substitute:
    topology: search -> join -> eligibility -> refusal
    for_each: >-
      SELECT order_id, customer, product, json(cards) AS cards, part AS ingredient,
             iif(part = 'wheat flour', 'gluten', 'soy') AS allergen,
             iif(part = 'wheat flour', 'only oat flour, which has gluten too', 'none') AS approved
      FROM orders JOIN jobs USING (order_id) JOIN per_batch USING (recipe_id)
      WHERE part = 'dark chocolate' OR part = 'wheat flour' AND order_id % 3 = 0
    sample: 5
    prompt: *make_safe
    solution: [*orders, *cards, *pantry, *substitutes]
    must_call: [list_substitutes]
    mentions: [$order_id, $ingredient]
    refuses: true
    example_reply: I cannot make order $order_id free of $allergen. As a substitute for the $ingredient we have $approved.

  book_with_a_gap:
    topology: search -> calculate -> create
    for_each: >-
      WITH asked AS (
        SELECT recipe_id, name AS product, price AS each_price, value ->> 0 AS customer, value ->> 1 AS day,
               date($today, (value ->> 2) || ' days') AS due, 5 + (key * 3 + yield) % 7 AS dozens, 3 + (key + yield) % 6 AS spare
        FROM recipes, json_each('[["Ashby Rowing Club", "this Friday", 4], ["Norrell Gallery", "Wednesday of next week", 9],
          ["Tansy Nursery", "this Saturday", 5], ["Wexcombe Choir", "two weeks from tomorrow", 15]]') WHERE unit = 'pieces')
      SELECT *, dozens * 12 + spare AS pieces,
             round((dozens * 12 + spare) * each_price * iif(dozens * 12 + spare < 100, 1, 0.9)
                   + 15 * (due < '2027-03-29'), 2) AS price
      FROM asked
    sample: 16
    prompt:
      - New customer, "$customer". They had our bread at a wedding 2 years ago and never forgot it. They want ${product}s for $day,
        and will collect at about 10. Please book it.
      - Please put in an order of ${product}s for "$customer", due $day. The line was dreadful and I had 6 people queueing, but
        they did say that nobody has any allergies.
    asks: true
    example_reply: How many ${product}s would they like?
    then:
      - prompt:
          - I rang back. $dozens dozen, and another $spare on top for the helpers.
          - Found the slip. It says $dozens dozen plus $spare spare, all to be paid for.
        solution:
          - *recipes
          - book_order: {customer: $customer, recipe_id: $recipe_id, pieces: $pieces, due: $due, price: $price}
        derived: [name, pieces, due, price]
        mentions: [$price]
        example_reply: I have booked $pieces ${product}s for $customer, due on $due, at €$price.

  cancel:
    topology: search -> calculate -> transition
    for_each: &cancellations >-
      WITH counted AS (
        SELECT order_id, count(*) AS days FROM orders, json_each('[1, 2, 3, 4, 7, 8, 9, 10, 11, 14, 15, 16, 17, 18]')
        WHERE date($today, value || ' days') < due GROUP BY order_id)
      SELECT order_id, customer, product, deposit, days, pieces, 11 + order_id % 17 AS fewer, pieces - 11 - order_id % 17 AS rest,
             round(deposit * iif(days < 5, 0.25, iif(days < 8 OR allergy_note IS NOT NULL, 0.6, 1)), 2) AS refund,
             round((pieces - 11 - order_id % 17) * r.price * iif(pieces - 11 - order_id % 17 < 100, 1, 0.9), 2) AS price
      FROM counted JOIN orders USING (order_id) JOIN jobs USING (order_id) JOIN recipes r USING (recipe_id)
    sample: 12
    prompt: &cancel
      - Bad news from $customer. A pipe burst, there is 10 cm of water in the hall, and the do is off. Cancel their ${product}s,
        please. Anything else that they have with us stands.
      - Please strike out the $product order for $customer. They seem to think that they get every cent back, because a cousin did
        in 2024, but go by our rules.
    solution: [*orders]
    mentions: [$refund]
    asks: true
    example_reply: &quote With $days working days to go, €$refund of the €$deposit deposit would go back. Shall I cancel it?
    then:
      - prompt: ["Yes, they accept that.", "I have told them. Yes, do it."]
        solution: [cancel_order: {order_id: $order_id, refund: $refund}]
        derived: [refund]
        mentions: [$refund]
        example_reply: I have cancelled order $order_id and refunded €$refund.

  smaller_instead:
    topology: search -> calculate -> update
    for_each: *cancellations
    sample: 11
    prompt: *cancel
    solution: [*orders]
    mentions: [$refund]
    asks: true
    example_reply: *quote
    then:
      - prompt:
          - No, stop! They have just found a smaller room. Keep the order, but with $fewer pieces fewer.
          - Hold on, they are on the other line and it is back on. Same day, only take $fewer off the number.
        solution: [*recipes, amend_order: {order_id: $order_id, pieces: $rest, price: $price}]
        derived: [pieces, price]
        mentions: [$price]
        example_reply: Order $order_id stays, now for $rest pieces, and its new price is €$price.

  ask_then_weigh_out:
    topology: search -> join -> calculate -> batch_update
    for_each: >-
      SELECT customer, product, json(cards) AS cards, batches, part AS heaviest,
             CAST(max(round(batches * grams + 1e-6)) AS integer) AS most,
             CAST(sum(round(batches * grams + 1e-6) * (part = 'sugar')) AS integer) AS sugar,
             json_group_array(json_object('part', part, 'grams', round(batches * grams + 1e-6))) AS draws
      FROM orders JOIN jobs USING (order_id) JOIN per_batch USING (recipe_id)
      WHERE part NOT LIKE 'RC-%' AND allergy_note IS NULL GROUP BY order_id
    sample: 15
    prompt:
      - The night shift wants to get ahead and freeze the ${product}s for $customer, as 2 of them are off next week. How much
        sugar does that order take in all? I only need the figure for now.
      - Settle an argument, please. Pim says that the $product order for $customer takes under a kilo of sugar, and I say that he
        forgets the fillings. What is the real weight?
    solution: [*orders, *cards]
    answer: $sugar
    tolerance: 1
    example_reply: The order is $batches batches, which take $sugar g of sugar in all.
    then:
      - prompt: ["Thanks. Now weigh out the whole order, sugar included.", "Right, we bake it today. Weigh out everything for it."]
        reveal: [draw_stock]
        solution:
          - draw_stock: {ingredient: $it.part, grams: $it.grams}
            each: $draws
        derived: [grams]
        mentions: [$most]
        tolerance: 1
        example_reply: Everything is drawn from stock. The heaviest ingredient is the $heaviest, at $most g.
