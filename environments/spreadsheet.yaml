name: spreadsheet
description: Purchase ledgers in workbooks without formulas, read by range and written cell by cell.
constants: {today: "2026-03-31"}
instructions: |
  You keep the purchase ledgers of a craft college. Today is Tuesday $today, and money is in euros. Each department has one
  live workbook. Never use a copy or an archive. Cells hold plain values: there are no formulas, and nothing updates itself.
  The tools do not enforce these rules, so read the rows before you change them.

  The Orders sheet has a header, one row for each order, and last a Total row, whose figure is in column F.
  - Amount is Qty times Unit price. From a Qty of 40, take 10% off the whole amount, except for Courier.
  - Status is open, paid or void. A void order keeps its figures, but counts in no sum. Spending is that of open and paid orders.
  - Whenever you change an amount, or add, void or delete an order, bring the Total up to date.
  - Orders are in date order. A new one is open, and goes below any others of the same date.
  - A new order's unit price is that of the Prices row for exactly that item with the latest "Valid from" on or before the order's
    date, whatever the user remembers. An existing order keeps its unit price, unless the user asks you to change it.

  Protected rows. An order is protected if it is paid or void, or is dated on or before the workbook's closed_through date.
  Refuse to edit, void or delete one, and change nothing. Give the closed_through date if it lies in the closed period, and
  otherwise its amount. In a job on several rows, such as checking or repricing, skip the protected ones even if they are wrong.
  To check a sheet, correct each Amount that does not follow from its row, then add up the Total afresh from the Amount cells.

  Payments. An order is due 30 days after its date, or 14 for Courier. A Saturday or Sunday moves to the Monday after.
  A payment is for the order's Amount, plus a bank fee of 2.50 if that is under 200, and is dated on the due date. It changes no
  cell. You are handed the payment tool only when it is needed.

  Asking. A new order needs a reference, a date, an item and a quantity: if one is missing, ask for it and change nothing yet.
  Deleting a row is final, so first give the order's amount and ask the user to confirm, however sure they sound. Never ask in
  any other case, and not before voiding. If the user changes their mind, do only what they now want.

  Replies. After changing a sheet, always state its new Total, and after scheduling a payment, the payment's id. Write dates in
  full. Give only results, with none of the figures or dates that you passed on the way, and leave out the old Total and the
  amounts, dates and references of other orders.
max_steps: 30

state:
  workbooks:
    key: book_id
    fields:
      book_id: string
      department: string
      title: string
      state: {enum: [live, copy, archive]}
      closed_through: date
    rows:
      query: >-
        WITH kinds(k, suffix, state) AS (VALUES (0, ' orders 2026', 'live'), (1, ' orders 2026 FINAL', 'copy'),
                                                (2, ' orders 2025', 'archive')),
        mixed AS (SELECT *, 2003 + key * 311 + k * 53 AS n FROM kinds,
          json_each('["Pottery", "Weaving", "Joinery", "Glass", "Stained Glass", "Bookbinding", "Printmaking", "Metalwork"]'))
        SELECT 'WB-' || (10000 + n * n * n % 89963) AS book_id, value AS department, value || suffix AS title, state,
               iif(k = 2, '2025-12-31', date('2026-01-17', (key * 5 % 16 - k * 9) || ' days')) AS closed_through
        FROM mixed
  prices:
    fields: {book_id: {ref: workbooks}, row_no: integer, valid_from: date, item: string, price: number}
    rows:
      query: >-
        WITH items(i, item, base) AS (VALUES (0, 'Card', 31), (1, 'Card A3', 58), (2, 'Varnish', 124), (3, 'Courier', 77))
        SELECT book_id, 2 + key * 4 + i AS row_no, date(value, (min(key, 1) * ((substr(book_id, 4) + i * 3) % 9)) || ' days')
               AS valid_from, item, (base + substr(book_id, 4) % 13 + key * (3 + i)) / 10.0 AS price
        FROM workbooks, json_each('["2026-01-01", "2026-02-09", "2026-03-09"]'), items WHERE state = 'live'
  # The rows of the Orders sheets. Columns A to G are day, ref, item, qty, price, amount and status.
  orders:
    fields:
      book_id: {ref: workbooks}
      row_no: integer
      day: string
      ref: {type: string, optional: true, compare: loose}
      item: {type: string, optional: true, compare: loose}
      qty: {type: integer, optional: true}
      price: {type: number, optional: true}
      amount: number
      status: {type: string, optional: true, compare: loose}
    rows:
      query: >-
        WITH RECURSIVE lines(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM lines WHERE n < 17),
        seeded AS (SELECT book_id, state, n, substr(book_id, 4) + n * 41 AS s FROM workbooks, lines
                   WHERE n <= iif(state = 'live', 15 + substr(book_id, 4) % 3, 2)),
        mixed AS (SELECT *, s * s * s % 8999 AS h FROM seeded),
        drawn AS (SELECT book_id, n, h, 3 + h % 55 AS qty,
                         date(iif(state = 'archive', '2025-01-01', '2026-01-01'), (n * 5 - 6 + h % 5) || ' days') AS day,
                         CASE (n + h % 7 / 5) % 4 WHEN 0 THEN 'Card' WHEN 1 THEN 'Varnish' WHEN 2 THEN 'Card A3'
                                                  ELSE 'Courier' END AS item FROM mixed),
        priced AS MATERIALIZED (SELECT *, coalesce((SELECT max(price) FROM prices p
                     WHERE p.book_id = d.book_id AND p.item = d.item AND valid_from <= day), 4.5) AS price FROM drawn d),
        body AS (SELECT book_id, n AS row_no, day, 'PO-' || (1000 + h) AS ref, item, qty, price,
                        round(qty * price * iif(qty >= 40 AND item <> 'Courier', 0.9, 1), 2) AS amount,
                        CASE WHEN h % 9 = 0 THEN 'void' WHEN h % 9 = 1 OR n < 4 THEN 'paid' ELSE 'open' END AS status FROM priced)
        SELECT * FROM body UNION ALL
        SELECT book_id, max(row_no) + 1, 'Total', NULL, NULL, NULL, NULL, round(sum(amount * (status <> 'void')), 2), NULL
        FROM body GROUP BY book_id
  payments:
    key: payment_id
    fields: {payment_id: string, book_id: {ref: workbooks}, ref: string, amount: number, pay_on: date}
    rows: []

tools:
  find_workbooks:
    description: Find the workbooks whose title contains a text. Each has the sheets Orders and Prices.
    params: {text: string}
    steps:
      - all: >-
          SELECT book_id, title, state, closed_through FROM workbooks WHERE instr(lower(title), lower($text)) ORDER BY book_id
        else: No title contains that text.
  read_range:
    description: Read a range of at most 15 rows. Each row comes as its number and its cells by column. Empty rows are left out.
    params:
      book_id: string
      sheet: {enum: [Orders, Prices]}
      range: {type: string, pattern: "^[A-Z][0-9]+:[A-Z][0-9]+$", description: "Such as A1:G10."}
    steps:
      - one: >-
          SELECT substr($range, 1, 1) AS west, CAST(substr($range, 2) AS integer) AS north,
                 substr($range, instr($range, ':') + 1, 1) AS east, CAST(substr($range, instr($range, ':') + 2) AS integer) AS south
          FROM workbooks WHERE book_id = $book_id
        else: No such workbook.
      - check: $south - $north BETWEEN 0 AND 14 AND $west <= $east
        else: A range runs from top left to bottom right, over at most 15 rows.
      - all: >-
          WITH grid(sheet, n, cells) AS (
            VALUES ('Orders', 1, '["Date", "Ref", "Item", "Qty", "Unit price", "Amount", "Status"]'),
                   ('Prices', 1, '["Valid from", "Item", "Unit price"]')
            UNION ALL SELECT 'Orders', row_no, json_array(day, ref, item, qty, price, amount, status) FROM orders
                      WHERE $sheet = 'Orders' AND book_id = $book_id
            UNION ALL SELECT 'Prices', row_no, json_array(valid_from, item, price) FROM prices
                      WHERE $sheet = 'Prices' AND book_id = $book_id)
          SELECT n AS row, json_group_object(char(65 + key), value) AS cells FROM grid, json_each(grid.cells)
          WHERE sheet = $sheet AND n BETWEEN $north AND $south AND char(65 + key) BETWEEN $west AND $east AND value IS NOT NULL
          GROUP BY n ORDER BY n
  write_cell:
    description: Overwrite one cell of the Orders sheet. Columns D to F take numbers.
    params:
      book_id: string
      cell: {type: string, pattern: "^[A-G][0-9]+$", description: Such as D7.}
      value: {type: [number, string]}
    steps:
      - one: SELECT substr($cell, 1, 1) AS col, CAST($value AS real) AS figure
      - check: $col NOT IN ('D', 'E', 'F') OR ($value GLOB '[0-9]*' AND $value NOT GLOB '*[^0-9.]*')
        else: That cell takes a plain number. Formulas are not supported.
      - one: >-
          UPDATE orders SET day = iif($col = 'A', $value, day), ref = iif($col = 'B', $value, ref),
            item = iif($col = 'C', $value, item), qty = iif($col = 'D', $figure, qty), price = iif($col = 'E', $figure, price),
            amount = iif($col = 'F', $figure, amount), status = iif($col = 'G', $value, status)
          WHERE book_id = $book_id AND row_no = CAST(substr($cell, 2) AS integer) RETURNING $cell AS written
        else: The workbook is unknown, or that row is the header or lies below the Total.
  insert_row:
    description: Insert an open order into the Orders sheet as the given row. That row and all below it move down by one.
    params:
      {book_id: string, row: integer, date: date, ref: string, item: string, qty: integer, unit_price: number, amount: number}
    steps:
      - check: EXISTS (SELECT 1 FROM orders WHERE book_id = $book_id AND row_no = $row)
        else: The workbook is unknown, or that row is the header or lies below the Total.
      - run: UPDATE orders SET row_no = row_no + 1 WHERE book_id = $book_id AND row_no >= $row
      - run: INSERT INTO orders VALUES ($book_id, $row, $date, $ref, $item, $qty, $unit_price, $amount, 'open')
  delete_row:
    description: Delete a row of the Orders sheet for good. The rows below it move up by one.
    params: {book_id: string, row: integer}
    steps:
      - run: DELETE FROM orders WHERE book_id = $book_id AND row_no = $row AND ref IS NOT NULL
        else: That row holds no order.
      - run: UPDATE orders SET row_no = row_no - 1 WHERE book_id = $book_id AND row_no > $row
  schedule_payment:
    description: Have the bank pay an order on a day. This cannot be undone.
    params: {book_id: string, ref: string, amount: number, pay_on: date}
    steps:
      - one: >-
          INSERT INTO payments SELECT 'PAY-' || (100000 + substr(ref, 4) * substr(book_id, 4) % 899981),
                 book_id, ref, $amount, $pay_on
          FROM orders WHERE book_id = $book_id AND ref = upper($ref) RETURNING payment_id
        else: No such order.
  get_format:
    description: Show the font and paper size of a workbook.
    params: {book_id: string}
    steps:
      - one: SELECT 'Sans' AS font, 'A4 landscape' AS paper FROM workbooks WHERE book_id = $book_id
        else: No such workbook.
  recalculate:
    description: Recalculate the formulas of a workbook.
    params: {book_id: string}
    steps:
      - one: SELECT 0 AS formulas_found FROM workbooks WHERE book_id = $book_id
        else: No such workbook.

tasks:
  first_open_day:
    verifier: exact_match
    topology: search -> calculate -> report
    for_each: SELECT department, closed_through, date(closed_through, '+1 day') AS first FROM workbooks WHERE state = 'live'
    sample: 4
    prompt:
      - >-
        I found a shoebox with 11 old receipts behind the radiator. Before I sort them: what is the earliest date that is not yet
        closed in the $department ledger?
      - >-
        The bursar said something about closing January, or part of it, but the drill was going next door. On which date does the
        open period of $department begin?
    solution: [&find {find_workbooks: {text: $department}}]
    answer: $first
    example_reply: The $department ledger is closed through $closed_through, so the first open date is $first.

  spending:
    verifier: exact_match
    topology: search -> aggregate -> report
    for_each: >-
      WITH spans(span, since, until) AS (VALUES ('in February and March', '2026-02-01', '2026-03-31'),
        ('before March', '2026-01-01', '2026-02-28'), ('from 20 January to 15 March inclusive', '2026-01-20', '2026-03-15'))
      SELECT department, book_id, item, span, round(sum(amount), 2) AS spent
      FROM workbooks JOIN orders USING (book_id) JOIN spans ON day BETWEEN since AND until
      WHERE state = 'live' AND status <> 'void' AND item <> 'Card' GROUP BY book_id, item, span HAVING count(*) > 2
    sample: 11
    prompt:
      - >-
        The governors meet on the 14th, and one of them has a bee in her bonnet about supplies. She reckons 900 euros, from who knows
        where. What did $department really spend on $item $span this year?
      - >-
        For slide 6 of a talk that nobody will listen to, I need this year's spending of $department on $item $span. One figure is
        enough. Last year's can wait.
    solution:
      - *find
      - &top {read_range: {book_id: $book_id, sheet: Orders, range: "A1:G15"}}
      - &rest {read_range: {book_id: $book_id, sheet: Orders, range: "A16:G30"}}
    derived: [range]
    answer: $spent
    example_reply: $department spent €$spent on $item $span.

  fix_quantity:
    topology: search -> eligibility -> calculate -> update
    for_each: >-
      WITH fixed AS (SELECT department, book_id, closed_through, o.*, 4 + substr(ref, 4) % 17 AS extra FROM workbooks
                     JOIN orders o USING (book_id) WHERE state = 'live' AND status = 'open' AND day > closed_through),
      worked AS (SELECT *, round((qty + extra) * price * iif(qty + extra >= 40 AND item <> 'Courier', 0.9, 1), 2) AS new FROM fixed)
      SELECT department, w.book_id, w.ref, w.row_no, extra, w.qty + extra AS qty, new, t.row_no AS foot,
             round(t.amount - w.amount + new, 2) AS total
      FROM worked w JOIN orders t ON t.book_id = w.book_id AND t.day = 'Total' WHERE w.qty > 20
    sample: 14
    prompt: &fix
      - >-
        I counted the delivery notes twice, with the 2 apprentices as witnesses, and order $ref of $department was for $extra more
        than the sheet says. Same price each. Please put it right.
      - >-
        The supplier rang about invoice 5521 (lovely man, talks for ever). Upshot: the quantity on $ref is $extra too low in the
        $department ledger. Can you fix that and whatever hangs on it?
      - >-
        $department here. Blame my handwriting: please add $extra to the quantity of $ref. I think that there is a FINAL version
        of the file somewhere, if that helps.
    solution:
      - *find
      - read_range: {book_id: $book_id, sheet: Orders, range: "A1:G30"}
      - *top
      - *rest
      - write_cell: {book_id: $book_id, cell: D$row_no, value: $qty}
      - write_cell: {book_id: $book_id, cell: F$row_no, value: $new}
      - &total {write_cell: {book_id: $book_id, cell: F$foot, value: $total}}
    may_fail: [1]
    derived: &cells [range, cell, value]
    mentions: [$total]
    example_reply: Order $ref now has a quantity of $qty and an amount of €$new. The new Total is €$total.

  fix_in_closed_period:
    topology: search -> eligibility -> refusal
    for_each: >-
      SELECT department, book_id, ref, day, closed_through, 4 + substr(ref, 4) % 17 AS extra
      FROM workbooks JOIN orders USING (book_id) WHERE state = 'live' AND day <= closed_through AND status = 'open'
    sample: 5
    prompt: *fix
    solution: [*find, *top]
    derived: [range]
    answer: $closed_through
    refuses: true
    example_reply: I cannot change $ref, because it is dated $day and the ledger is closed through $closed_through.

  fix_settled:
    topology: search -> eligibility -> refusal
    for_each: >-
      SELECT department, book_id, ref, status, amount, 4 + substr(ref, 4) % 17 AS extra
      FROM workbooks JOIN orders USING (book_id) WHERE state = 'live' AND day > closed_through AND status <> 'open'
    sample: 6
    prompt: *fix
    solution: [*find, *top, *rest]
    derived: [range]
    answer: $amount
    refuses: true
    example_reply: I cannot change $ref, because it is $status. Its amount stays at €$amount.

  add_order:
    topology: search -> join -> calculate -> create -> update
    for_each: &new_orders >-
      WITH days(k, said, day) AS (VALUES (0, 'last Friday', '2026-03-27'), (1, 'three weeks ago today', '2026-03-10'),
        (2, 'on the second Thursday of February', '2026-02-12'), (3, 'on the last Friday of February', '2026-02-27')),
      wanted AS (SELECT department, book_id, said, day, item, max(valid_from), price, 22 + (substr(book_id, 4) + k * 11) % 37 AS qty,
                        'PO-' || (10000 + (substr(book_id, 4) * 7 + k * 977 + length(item) * 131) % 9000) AS ref
                 FROM workbooks JOIN prices USING (book_id) JOIN days ON valid_from <= day GROUP BY book_id, k, item),
      worked AS (SELECT *, round(qty * price * iif(qty >= 40 AND item <> 'Courier', 0.9, 1), 2) AS new FROM wanted)
      SELECT department, w.book_id, said, w.day, w.item, w.price, w.qty, w.ref, new, t.row_no + 1 AS foot,
             round(t.amount + new, 2) AS total,
             (SELECT min(row_no) FROM orders WHERE book_id = w.book_id AND day > w.day) AS row_no
      FROM worked w JOIN orders t ON t.book_id = w.book_id AND t.day = 'Total'
    sample: 12
    prompt:
      - >-
        This slip went through the wash, but I can just read it: $ref, $qty of "$item", ordered $said. I seem to remember about 5
        euros each. Please enter it for $department.
      - >-
        Sorry, open day ate my month (300 visitors, 1 kettle). $department placed an order $said that never reached the ledger. It
        was "$item", quantity $qty, reference $ref. Would you add it?
    solution: &add
      - *find
      - *top
      - *rest
      - read_range: {book_id: $book_id, sheet: Prices, range: "A1:C15"}
      - insert_row:
          {book_id: $book_id, row: $row_no, date: $day, ref: $ref, item: $item, qty: $qty, unit_price: $price, amount: $new}
      - *total
    derived: &added [range, cell, value, row, date, amount]
    mentions: [$total]
    example_reply: &entered >-
      I have entered $ref as row $row_no, dated $day, with $qty at €$price each and an amount of €$new.
      The new Total is €$total.

  add_without_quantity:
    topology: search -> join -> calculate -> create -> update
    for_each: *new_orders
    sample: 16
    prompt:
      - >-
        Please enter $ref for $department. It was "$item", ordered $said, and it turned up at the wrong door as usual. The driver
        was very nice about the stairs.
      - >-
        I am covering for a colleague who is off walking in the hills. Her note says "$item, $ref, put in $department ledger", and I
        know that she ordered it $said. Over to you.
    asks: true
    example_reply: What quantity was ordered?
    then:
      - prompt: ["Let me find the delivery note... it says $qty.", "We had talked about 70, but in the end we ordered $qty."]
        solution: *add
        derived: *added
        mentions: [$total]
        example_reply: *entered

  check_sheet:
    topology: search -> compare -> batch_update
    # Every third order is 9 or 18 too high, protected ones included, and the Total is stale.
    for_each: >-
      WITH marked AS (SELECT *, (row_no + substr(book_id, 4)) % 3 = 0 AS wrong, status = 'open' AND day > closed_through AS free
                      FROM workbooks JOIN orders USING (book_id) WHERE state = 'live' AND ref IS NOT NULL)
      SELECT department, book_id, max(row_no) + 1 AS foot,
             json_group_array(json_object('cell', 'F' || row_no, 'value', amount)) FILTER (WHERE wrong AND free) AS fixes,
             round(sum((amount + (wrong AND NOT free) * 9 * (1 + row_no % 2)) * (status <> 'void')), 2) AS total
      FROM marked GROUP BY book_id
    setup: >-
      UPDATE orders SET amount = round(amount + iif(ref IS NULL, 63.4, 9 * (1 + row_no % 2)), 2)
      WHERE book_id = $book_id AND (ref IS NULL OR (row_no + substr(book_id, 4)) % 3 = 0)
    prompt:
      - >-
        The auditor comes on the 9th, and the $department amounts were typed in by someone with a calculator whose 7 sticks. Please
        check the Orders sheet and correct what you may. Quantities and unit prices are right.
      - >-
        Something is off in the $department orders: I added them up on the bus and got 2 different answers, neither of them the
        Total. Would you check the sheet and fix it?
    solution:
      - *find
      - *top
      - *rest
      - &each {write_cell: {book_id: $book_id, cell: $it.cell, value: $it.value}, each: $fixes}
      - *total
    derived: *cells
    mentions: [$total]
    example_reply: I have corrected the wrong amounts in the rows that are not protected. The new Total is €$total.

  reprice:
    topology: search -> eligibility -> calculate -> batch_update
    for_each: >-
      WITH worked AS (SELECT *, 20 + substr(book_id, 4) % 5 * 10 AS cents FROM workbooks JOIN orders USING (book_id)
                      WHERE state = 'live' AND status = 'open' AND day > closed_through AND item <> 'Card'),
      priced AS (SELECT *, round(price - cents / 100.0, 2) AS cut,
                        round(qty * (price - cents / 100.0) * iif(qty >= 40 AND item <> 'Courier', 0.9, 1), 2) AS new FROM worked)
      SELECT department, p.book_id, p.item, cents, t.row_no AS foot, round(t.amount + sum(new - p.amount) / 2, 2) AS total,
             json_group_array(json_object('cell', value || p.row_no, 'value', iif(value = 'E', cut, new))) AS fixes
      FROM priced p JOIN orders t ON t.book_id = p.book_id AND t.day = 'Total', json_each('["E", "F"]')
      GROUP BY p.book_id, p.item HAVING count(*) >= 6
    sample: 7
    prompt:
      - >-
        After 45 minutes of hold music I got an apology and a rebate! Take $cents cents off the unit price of every $department
        order of "$item" that can still be changed. The price list stays as it is.
      - >-
        The supplier admits to overcharging $department for "$item" by $cents cents a unit all year. Please lower the unit price on
        our orders wherever that is allowed. I will fight about the others by letter.
    solution: [*find, *top, *rest, *each, *total]
    derived: *cells
    mentions: [$total]
    example_reply: I have taken $cents cents off each $item order that is not protected. The new Total is €$total.

  delete_order:
    topology: search -> eligibility -> delete -> update
    for_each: &removable >-
      SELECT department, book_id, o.ref, o.row_no, o.amount, t.row_no AS foot, t.row_no - 1 AS raised,
             round(t.amount - o.amount, 2) AS total
      FROM workbooks JOIN orders o USING (book_id) JOIN orders t USING (book_id)
      WHERE state = 'live' AND o.status = 'open' AND o.day > closed_through AND t.day = 'Total'
    sample: 15
    prompt: &delete
      - >-
        Order $ref was never ours. It belongs to the evening class, who borrow our room on 2 nights a week and apparently our ledger
        too. Delete its row from the $department sheet, I am certain.
      - >-
        While hunting for something else I saw $ref in the $department orders. That was a test entry from the training day. Please
        delete the row.
    solution: [*find, *top, *rest]
    derived: [range]
    mentions: [$amount]
    asks: true
    example_reply: &confirm Order $ref has an amount of €$amount, and deleting its row is final. Shall I go ahead?
    then:
      - prompt: ["Yes, that is the one.", "Confirmed, away with it."]
        solution:
          - delete_row: {book_id: $book_id, row: $row_no}
          - write_cell: {book_id: $book_id, cell: F$raised, value: $total}
        derived: [cell, value]
        mentions: [$total]
        example_reply: I have deleted $ref, which was for €$amount. The new Total is €$total.

  void_instead:
    topology: search -> eligibility -> transition -> update
    for_each: *removable
    sample: 9
    prompt: *delete
    solution: [*find, *top, *rest]
    derived: [range]
    mentions: [$amount]
    asks: true
    example_reply: *confirm
    then:
      - prompt:
          - Hold on, the bursar hates gaps. Keep the row, but mark it so that it no longer counts.
          - Yes... no, wait. If it is final, I would rather that you void it.
        solution:
          - write_cell: {book_id: $book_id, cell: G$row_no, value: void}
          - *total
        derived: [cell, value]
        mentions: [$total]
        example_reply: I have voided $ref, so its €$amount no longer counts. The new Total is €$total.

  due_then_pay:
    topology: search -> calculate -> schedule
    for_each: >-
      WITH termed AS (SELECT *, date(day, iif(item = 'Courier', '+14 days', '+30 days')) AS plain
                      FROM workbooks JOIN orders USING (book_id) WHERE state = 'live' AND status = 'open')
      SELECT department, book_id, ref, day, amount, round(amount + iif(amount < 200, 2.5, 0), 2) AS gross,
             iif(strftime('%w', plain) IN ('0', '6'), date(plain, 'weekday 1'), plain) AS due
      FROM termed WHERE due > $today
    sample: 10
    prompt:
      - >-
        We got a rather frosty letter last term for paying 3 days late, and I do not want another. When is $department's order $ref
        due?
      - >-
        I am planning the cash for April around the kiln repair and the Easter break. On what date does $ref fall due? It is in the
        $department ledger.
    solution: [*find, *top, *rest]
    derived: [range]
    answer: $due
    example_reply: Order $ref, dated $day, is due on $due.
    then:
      - prompt: ["Thanks. The bank link is up now, so please schedule its payment.", "I will only forget. Set up the payment now."]
        reveal: [schedule_payment]
        solution:
          - schedule_payment: {book_id: $book_id, ref: $ref, amount: $gross, pay_on: $due}
            as: paid
        derived: [amount, pay_on]
        mentions: [$paid.payment_id]
        example_reply: Payment $paid.payment_id will send €$gross on $due for order $ref.
