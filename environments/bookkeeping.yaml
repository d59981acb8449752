name: bookkeeping
description: The books of a joinery, with double-entry journals, VAT, bank receipts, part payments and closed periods.
instructions: |
  You keep the books of Larkspur Joinery for its staff. Today is Wednesday 14 May 2031. The system checks that a journal balances
  and that its period is open; all else is up to you. Work in pounds, to the nearest penny, rounding a half up.

  Supplier bills
  - A bill shows its gross amount. That includes VAT at 20%, except that energy carries 5%, and that there is none on insurance or
    from a supplier who is not VAT-registered. VAT on hospitality cannot be reclaimed, so it stays in the cost.
    Work out and round the VAT first; the cost is the rest.
  - Post one journal: debit the cost to its account, debit any reclaimable VAT to Input VAT, and credit the gross to Creditors.
    A tool that costs £500 or more before VAT goes to Plant and machinery, not to Small tools.
  - The reference is the bill's number, and the date is the bill's. If that period is closed, use the first day of the earliest
    open one. Always search the journals for the bill's number first, and never post a bill twice.
  Customer receipts
  - Allocate a bank receipt first to the invoice that its narrative names, if any, and then to the customer's others, earliest due
    first, clearing each before the next. Never allocate to a disputed invoice, even a named one. Allocating needs no journal.
  - If a receipt is more than the customer's undisputed invoices can take, allocate none of it.
  - A customer's overdue total is the unpaid part of undisputed invoices due before the day asked about. Ignore unmatched receipts.
  New invoices
  - Date them today. The customer's discount comes off goods, but not off delivery. Add 20% VAT to both, or none for export.
  - The due date is today plus the customer's terms, moved on to Monday if it falls on a weekend. Raising needs no journal.
  - Send an invoice only when asked to, and then to the customer's accounts address.
  Write-offs and corrections, whose journals are dated today
  - An invoice may be written off from the 180th day after its due date. Credit its unpaid amount to Debtors, debit one sixth of
    that to Output VAT and the rest to Bad debts, with the invoice's number as the reference. Then mark the invoice written off.
  - To reverse a journal, post its mirror image. To recode one, move only its cost to the new account. In both cases the reference
    is the original journal's id.

  When to ask
  - Before a write-off, state the unpaid amount and ask for a yes. Before a reversal, state the journal's id and ask for a yes.
  - If a request is about one receipt and several unmatched ones fit it, ask which. Otherwise act at once, without a question.
  What to say
  - After posting, give the new journal's id. After raising an invoice, give its number and gross total; after sending, the address.
  - After allocating, give for each receipt what is still unpaid on the last invoice that it went to.
  - When a rule forbids a request, change nothing and say why. Give the id of the journal that already holds the bill, the amount by
    which the receipt is too large, or the first day on which the write-off is allowed.
  - Staff copy figures from your replies, so leave out your workings, and the amounts, dates and ids of other records.
max_steps: 30
constants: {today: "2031-05-14"}

state:
  accounts:
    key: account
    fields: {account: integer, name: string}
    rows:
      [[1105, Debtors], [1210, Bank], [1530, Plant and machinery], [2115, Creditors], [2240, Output VAT], [2260, Input VAT],
       [4010, Sales], [5025, Materials], [6130, Energy], [6245, Insurance], [6370, Hospitality], [6415, Small tools],
       [6580, Repairs], [6690, Showroom], [7725, Research], [8140, Bad debts]]
  periods:
    key: period
    fields: {period: string, status: {enum: [open, closed]}}
    rows: [["2030-12", closed], ["2031-01", closed], ["2031-02", closed], ["2031-03", closed], ["2031-04", open], ["2031-05", open]]
  customers:
    key: customer_id
    fields:
      {customer_id: integer, name: string, terms_days: integer, discount_percent: integer, market: string, buyer_email: string,
       accounts_email: string}
    rows:
      query: >-
        SELECT 30211 + key * 1277 AS customer_id, value AS name, '[30, 45, 14, 60, 31]' ->> (key % 5) AS terms_days,
               '[5, 12, 0, 8]' ->> (key % 4) AS discount_percent, iif(key IN (5, 9, 15), 'export', 'home') AS market,
               'buying.' || lower(replace(value, ' ', '')) || '@example.org' AS buyer_email,
               'ledger' || (11 + key * 37 % 80) || '.' || lower(replace(value, ' ', '')) || '@example.org' AS accounts_email
        FROM json_each('["Aldwick Homes", "Aldwick Hotels", "Brindle Kitchens", "Brindle Kennels", "Corrow Builders",
                         "Corrow Boats", "Dunnock Interiors", "Dunnock Inns", "Elvery School", "Elvery Studios", "Farrant Lofts",
                         "Farrant Lodges", "Gorsel Theatre", "Gorsel Trust", "Hembry Shopfitters", "Hembry Chalets"]')
  invoices:
    key: invoice_no
    fields:
      invoice_no: string
      customer_id: {ref: customers}
      due: date
      net: number
      vat: number
      paid: {type: number, default: 0}
      status: {enum: [open, disputed, written_off], default: open}
      sent_to: {type: string, optional: true, compare: loose}
    rows:
      query: >-
        SELECT 'SI-' || (10000 + (customer_id + key * 311) * 577 % 49999) AS invoice_no, customer_id,
               date($today, (terms_days - iif(key, 125 - key * 27 + customer_id % 11, 180 + terms_days + customer_id % 9 * 4))
                            || ' days') AS due,
               pence / 100.0 AS net, iif(market = 'home', pence / 5, 0) / 100.0 AS vat,
               iif((customer_id + key) % 3, 0, 50 + customer_id % 13 * 10) AS paid,
               iif(key = 1 + customer_id % 4 AND key < 4, 'disputed', 'open') AS status
        FROM (SELECT c.*, key, 21000 + (customer_id * 7 + key * 4099) * 131 % 23000 * 5 AS pence
              FROM customers c, json_each('[0, 1, 2, 3, 4]'))
  bank_lines:
    key: line_id
    fields: {line_id: string, dated: date, narrative: string, amount: number, unmatched: number}
    rows:
      query: >-
        WITH owed AS (
          SELECT customer_id, name, sum(net + vat - paid) FILTER (WHERE status = 'open') AS total,
                 (SELECT invoice_no FROM invoices WHERE customer_id = c.customer_id AND due > '2031'
                  ORDER BY due LIMIT 1 OFFSET 2) AS named
          FROM customers c JOIN invoices USING (customer_id) GROUP BY customer_id)
        SELECT 'BL-' || (100000 + (customer_id + key * 401) * 7331 % 499979) AS line_id,
               date($today, (-1 - customer_id % 6 - key * 23) || ' days') AS dated,
               'BACS ' || upper(name) || iif(key = 0 AND customer_id % 3, ' REF ' || named, '') AS narrative,
               iif(key, 50 + customer_id % 13 * 10, round(total * (0.31 + customer_id % 7 * 0.08), 2)) AS amount,
               iif(key, 0, round(total * (0.31 + customer_id % 7 * 0.08), 2)) AS unmatched
        FROM owed, json_each('[0, 1]')
  bills:
    key: bill_no
    fields: {bill_no: string, supplier: string, vat_registered: boolean, dated: date, description: string, gross: number}
    rows:
      query: >-
        WITH suppliers(n, supplier, description) AS (VALUES
          (0, 'Marlby Timber', 'Oak boards'), (1, 'Marlby Tools', 'One bench saw'), (2, 'Norvane Power', 'Electricity'),
          (3, 'Norvane Mutual', 'Van insurance'), (4, 'Quillet Bistro', 'Dinner for clients'), (5, 'Quillet Sawmill', 'Ash planks'),
          (6, 'Tessick Gas', 'Mains gas'), (7, 'Tessick Machines', 'One planer'))
        SELECT 'PB-' || (10000 + (n * 6 + key + 5) * 7411 % 89989) AS bill_no, supplier, n <> 5 AS vat_registered,
               date('2030-12-03', key || ' months', ((n * 5 + key * 3) % iif(key = 5, 10, 24)) || ' days') AS dated, description,
               (52000 + (n * 6 + key + 1) * 5939 % 15000) / 100.0 AS gross
        FROM suppliers, json_each('[0, 1, 2, 3, 4, 5]')
  # The answer key for bills, which no tool reads.
  postings:
    fields:
      {bill_no: string, supplier: string, dated: date, month: string, gross: number, vat: number, cost: number, account: integer,
       lines: array}
    rows:
      query: >-
        WITH taxed AS (
          SELECT *, CASE WHEN NOT vat_registered OR description IN ('Van insurance', 'Dinner for clients') THEN 0
                         ELSE round(round(gross * 100) / iif(description IN ('Electricity', 'Mains gas'), 21, 6)) / 100 END AS vat
          FROM bills),
        coded AS (
          SELECT *, round(gross - vat, 2) AS cost,
                 CASE WHEN description LIKE 'One %' THEN iif(gross >= 600, 1530, 6415) WHEN description LIKE 'Van %' THEN 6245
                      WHEN description LIKE 'Dinner %' THEN 6370 WHEN description IN ('Electricity', 'Mains gas') THEN 6130
                      ELSE 5025 END AS account
          FROM taxed)
        SELECT bill_no, supplier, dated, gross, vat, cost, account,
               '["December", "January", "February", "March", "April", "May"]' ->> (substr(dated, 6, 2) % 12) AS month,
               json_remove(json_array(json_object('account', account, 'debit', cost, 'credit', 0),
                                      json_object('account', 2260, 'debit', vat, 'credit', 0),
                                      json_object('account', 2115, 'debit', 0, 'credit', gross)), iif(vat, '$[9]', '$[1]')) AS lines
        FROM coded
  journals:
    key: journal_id
    fields:
      journal_id: string
      dated: date
      reference: string
      lines: {items: {fields: {account: integer, debit: number, credit: number}}, unordered: true}
    rows:
      query: >-
        SELECT 'JN-' || (100000 + substr(bill_no, 4) * 613 % 399989) AS journal_id, dated, bill_no AS reference, lines
        FROM postings WHERE dated < '2031-02'
  # The answer key for receipts, which no tool reads.
  splits:
    fields:
      {customer_id: integer, name: string, line_id: string, dated: date, amount: number, room: number, parts: array,
       last_invoice: string, unpaid: number}
    rows:
      query: >-
        WITH queue AS (
          SELECT customer_id, name, line_id, dated, amount, invoice_no, net + vat - paid AS owed,
                 sum(net + vat - paid) OVER (PARTITION BY line_id) AS room,
                 sum(net + vat - paid) OVER (PARTITION BY line_id ORDER BY instr(narrative, invoice_no) = 0, due) AS upto
          FROM customers JOIN bank_lines ON unmatched > 0 AND instr(narrative, upper(name)) JOIN invoices USING (customer_id)
          WHERE status = 'open')
        SELECT customer_id, name, line_id, dated, amount, round(room, 2) AS room, invoice_no AS last_invoice,
               round(max(upto) - amount, 2) AS unpaid,
               json_group_array(json_object('line_id', line_id, 'invoice_no', invoice_no,
                                            'amount', round(min(owed, amount - upto + owed), 2))) AS parts
        FROM queue WHERE upto - owed < amount GROUP BY line_id

tools:
  list_accounts:
    description: Show the chart of accounts.
    steps: [all: SELECT * FROM accounts ORDER BY account]
  list_periods:
    description: Show which months are open for posting.
    steps: [all: SELECT * FROM periods ORDER BY period]
  search_customers:
    description: Find customers whose names are like the given one.
    params: {name: string}
    steps:
      - all: SELECT * FROM customers WHERE name LIKE '%' || substr($name, 1, 6) || '%' ORDER BY name
  list_invoices:
    description: List a customer's invoices. The gross total is net plus VAT.
    params: {customer_id: integer}
    steps:
      - all: SELECT invoice_no, due, net, vat, paid, status FROM invoices WHERE customer_id = $customer_id ORDER BY invoice_no
  search_bank:
    description: Find bank receipts from payers whose names are like the given one.
    params: {payer: string}
    steps:
      - all: SELECT * FROM bank_lines WHERE narrative LIKE '%' || substr($payer, 1, 6) || '%' ORDER BY dated
  search_bills:
    description: Find bills, posted or not, from suppliers whose names are like the given one.
    params: {supplier: string}
    steps:
      - all: >-
          SELECT bill_no, supplier, iif(vat_registered, 'yes', 'no') AS vat_registered, dated, description, gross
          FROM bills WHERE supplier LIKE '%' || substr($supplier, 1, 6) || '%' ORDER BY dated
  search_journals:
    description: Find the journals with a given reference or id.
    params: {reference: string}
    steps:
      - all: >-
          SELECT journal_id, dated, reference, json(lines) AS lines FROM journals WHERE upper($reference) IN (reference, journal_id)
  get_exchange_rates:
    description: Show what a pound buys today.
    steps: [one: "SELECT 1.17 AS euro, 1.29 AS dollar"]
  get_mileage_rates:
    description: Show what staff may claim for each mile, in pence.
    steps: [one: "SELECT 45 AS car, 20 AS bicycle"]
  post_journal:
    description: Post a journal. It cannot be edited or deleted afterwards.
    params:
      dated: &day {type: string, format: date, description: YYYY-MM-DD}
      reference: string
      lines:
        type: array
        minItems: 2
        items:
          type: object
          properties: {account: {type: integer}, debit: {type: number, minimum: 0}, credit: {type: number, minimum: 0}}
          required: [account]
    steps:
      - check: EXISTS (SELECT 1 FROM periods WHERE period = substr($dated, 1, 7) AND status = 'open')
        else: The period of $dated is not open.
      - check: NOT EXISTS (SELECT 1 FROM json_each($lines) WHERE value ->> 'account' NOT IN (SELECT account FROM accounts))
        else: One of those accounts does not exist.
      - check: SELECT abs(total(value ->> 'debit') - total(value ->> 'credit')) < 0.005 FROM json_each($lines)
        else: The debits and credits differ.
      # Lines are netted by account, so that every way of writing one journal is stored alike.
      - one: >-
          INSERT INTO journals
          SELECT 'JN-' || (500000 + (substr($reference, 4) * 7919 + (SELECT count(*) FROM journals)) % 499979),
                 $dated, upper($reference),
                 json_group_array(json_object('account', account, 'debit', max(net, 0), 'credit', max(0 - net, 0)))
          FROM (SELECT value ->> 'account' AS account, round(total(value ->> 'debit') - total(value ->> 'credit'), 2) AS net
                FROM json_each($lines) GROUP BY 1 HAVING net <> 0)
          RETURNING journal_id, dated
  allocate:
    description: Set part or all of a bank receipt against one invoice. This cannot be undone.
    params: {line_id: string, invoice_no: string, amount: {type: number, minimum: 0.01}}
    steps:
      - run: UPDATE bank_lines SET unmatched = round(unmatched - $amount, 2) WHERE line_id = $line_id AND unmatched >= $amount
        else: The bank line is unknown, or has less than that unmatched.
      - run: >-
          UPDATE invoices SET paid = round(paid + $amount, 2)
          WHERE invoice_no = $invoice_no AND round(net + vat - paid, 2) >= $amount
        else: The invoice is unknown, or has less than that unpaid.
  mark_written_off:
    description: Mark an invoice as written off, for good. This posts no journal.
    params: {invoice_no: string}
    steps:
      - run: UPDATE invoices SET status = 'written_off' WHERE invoice_no = $invoice_no AND status <> 'written_off'
        else: The invoice is unknown or already written off.
  raise_invoice:
    description: Raise a sales invoice, dated today.
    params: {customer_id: integer, net: {type: number, minimum: 0.01}, vat: {type: number, minimum: 0}, due: *day}
    steps:
      - one: >-
          INSERT INTO invoices (invoice_no, customer_id, due, net, vat, paid, status)
          SELECT 'SI-' || (60000 + ($customer_id * 733 + count(*)) % 39989), $customer_id, $due, $net, $vat, 0, 'open'
          FROM invoices RETURNING invoice_no
  send_invoice:
    description: Email an invoice.
    params: {invoice_no: string, email: string}
    steps:
      - one: UPDATE invoices SET sent_to = $email WHERE invoice_no = $invoice_no RETURNING invoice_no, sent_to
        else: No such invoice.

tasks:
  reclaimable_vat:
    verifier: exact_match
    topology: search -> calculate -> report
    for_each: SELECT supplier, month, gross, vat, printf('%.2f', vat) AS shown FROM postings WHERE vat > 0
    sample: 5
    prompt:
      - >-
        I'm roughing out the quarter on the back of an envelope before the accountant rings at 3. How much VAT can we reclaim on
        the $supplier bill dated in $month? Don't post anything, I only want the figure.
      - >-
        Coffee went over the $month bill from $supplier and the bottom half is unreadable. Ferris reckons that you just take a
        fifth of the total. What is the reclaimable VAT on it? It's only for my own notes.
    solution:
      - &bills {search_bills: {supplier: $supplier}}
    answer: $vat
    example_reply: We can reclaim £$shown on the $month bill from $supplier.

  overdue:
    verifier: exact_match
    topology: search -> join -> aggregate -> report
    for_each: >-
      SELECT customer_id, name, days, round(sum(net + vat - paid), 2) AS total, printf('%.2f', sum(net + vat - paid)) AS shown
      FROM (SELECT *, 3 + customer_id % 19 AS days FROM customers) JOIN invoices USING (customer_id)
      WHERE status = 'open' AND due < date($today, days || ' days') GROUP BY customer_id
    sample: 7
    prompt:
      - >-
        I'm having lunch with the owner of $name in $days days' time, and he wants another 12 doors on credit. If nothing more is
        paid or matched, what will their overdue total be on that day? He swears that it's under £500.
      - >-
        The reminder letters go out $days days from today (the printer is being fixed, again). Assuming the ledger stays as it is,
        what overdue total should the one to $name show on that date? Just the figure is fine.
    solution:
      - &customer {search_customers: {name: $name}}
      - &invoices {list_invoices: {customer_id: $customer_id}}
    answer: $total
    example_reply: $name will have £$shown overdue on that day.

  post_bill:
    topology: search -> eligibility -> calculate -> create
    for_each: SELECT * FROM postings WHERE dated >= '2031-04'
    sample: 12
    prompt: &post_bill
      - >-
        Found a bill from $supplier behind the kettle, the one dated in $month. It has been scanned, so you should see it. I don't
        remember the total, six hundred or so? Odile usually does these but she's away until the 27th. Could you post it?
      - >-
        Please put the $month bill from $supplier through the books. Their rep was in today going on about a 10% offer for next
        year, which we can ignore. We haven't paid it yet, the next run is on Friday week.
      - >-
        post the $supplier one dated $month pls. not the other lot with nearly the same name, i always mix them up. ferris says
        everything is 20% these days but you'd know better than him
    solution:
      - *bills
      - &journals {search_journals: {reference: $bill_no}}
      - &chart {list_accounts: {}}
      - &post {post_journal: {dated: $dated, reference: $bill_no, lines: $lines}, as: posted}
    derived: [lines, debit, credit]
    must_call: [search_journals]
    mentions: [$posted.journal_id]
    example_reply: I have posted bill $bill_no from $supplier as journal $posted.journal_id.

  post_bill_closed_period:
    topology: search -> eligibility -> calculate -> schedule -> create
    for_each: SELECT * FROM postings WHERE month IN ('February', 'March')
    sample: 10
    prompt: *post_bill
    solution:
      - *bills
      - *journals
      - *chart
      - post_journal: {dated: $dated, reference: $bill_no, lines: $lines}
      - list_periods: {}
      - {post_journal: {dated: "2031-04-01", reference: $bill_no, lines: $lines}, as: posted}
    may_fail: [3]
    derived: [dated, lines, debit, credit]
    must_call: [search_journals]
    mentions: [$posted.journal_id]
    example_reply: $month is closed, so I have posted bill $bill_no on 1 April, as journal $posted.journal_id.

  post_bill_twice:
    topology: search -> eligibility -> refusal
    for_each: >-
      SELECT *, 'JN-' || (100000 + substr(bill_no, 4) * 613 % 399989) AS journal_id FROM postings WHERE dated >= '2031-02'
    sample: 6
    setup: INSERT INTO journals VALUES ($journal_id, $dated, $bill_no, $lines)
    prompt: *post_bill
    solution: [*bills, *journals]
    must_call: [search_journals]
    refuses: true
    mentions: [$journal_id]
    example_reply: I cannot post bill $bill_no again, because it is already in journal $journal_id.

  match_receipt:
    topology: search -> join -> calculate -> batch_update
    for_each: SELECT *, printf('%.2f', unpaid) AS shown FROM splits
    sample: 11
    prompt: &match_receipt
      - >-
        $name have paid something at last, after 4 phone calls and a very stiff letter. It doesn't look like any one invoice to
        me, and there's no remittance advice of course. Could you match their receipt?
      - >-
        There's an unmatched receipt from $name in the bank feed. Ferris would just put it on the newest invoice, but last time
        he did that it took 2 days to untangle. Please allocate it properly.
      - >-
        bank rec is nagging me about the money that came in from $name. can you set it against their invoices, i'm in the spray
        booth till 4 and can't get to a screen
    solution:
      - &bank {search_bank: {payer: $name}}
      - *customer
      - *invoices
      - &allocate {allocate: {line_id: $it.line_id, invoice_no: $it.invoice_no, amount: $it.amount}, each: $parts}
    derived: [amount]
    mentions: [$unpaid]
    example_reply: &matched >-
      I have allocated the whole receipt from $name. It ran out on $last_invoice, which has £$shown still unpaid.

  match_too_large:
    topology: search -> join -> capacity -> refusal
    for_each: >-
      SELECT *, printf('%.2f', excess) AS shown FROM (SELECT *, (1733 + customer_id * 37 % 19000) / 100.0 AS excess FROM splits)
    sample: 8
    setup: UPDATE bank_lines SET amount = round($room + $excess, 2), unmatched = round($room + $excess, 2) WHERE line_id = $line_id
    prompt: *match_receipt
    solution: [*bank, *customer, *invoices]
    refuses: true
    mentions: [$excess]
    example_reply: I cannot allocate the receipt from $name, because it is £$shown more than their undisputed invoices can take.

  match_which:
    topology: search -> selection -> calculate -> batch_update
    for_each: >-
      SELECT *, printf('%.2f', unpaid) AS shown, date(dated, iif(customer_id % 4 < 2, '-2 days', '1 day')) AS other_day,
             iif(customer_id % 4 < 2, 'later', 'earlier') AS which
      FROM splits
    setup: >-
      INSERT INTO bank_lines
      SELECT 'BL-' || (600000 + $customer_id * 911 % 399989), $other_day, 'BACS ' || upper($name), other, other
      FROM (SELECT round($amount * 0.37, 2) AS other)
    prompt: *match_receipt
    solution: [*bank]
    must_call: [search_bank]
    asks: true
    example_reply: There are two unmatched receipts from $name, dated $dated and $other_day. Which one do you mean?
    then:
      - prompt:
          - Oh, I hadn't seen that there were two. The $which one. Leave the other, it may be a deposit.
          - Only the $which of the two, please. I'll ring them about the other.
        solution: [*customer, *invoices, *allocate]
        derived: [amount]
        mentions: [$unpaid]
        example_reply: *matched

  match_several:
    topology: search -> join -> calculate -> batch_update
    for_each: >-
      SELECT a.name AS first, b.name AS second, c.name AS third, a.unpaid AS left1, b.unpaid AS left2, c.unpaid AS left3,
             json_array(json_object('name', a.name, 'id', a.customer_id), json_object('name', b.name, 'id', b.customer_id),
                        json_object('name', c.name, 'id', c.customer_id)) AS payers,
             a.parts AS parts1, b.parts AS parts2, c.parts AS parts3,
             printf('£%.2f on %s, £%.2f on %s and £%.2f on %s',
                    a.unpaid, a.last_invoice, b.unpaid, b.last_invoice, c.unpaid, c.last_invoice) AS shown
      FROM splits a JOIN splits b ON b.customer_id = a.customer_id + 3 * 1277
      JOIN splits c ON c.customer_id = a.customer_id + 8 * 1277
    sample: 4
    prompt:
      - >-
        The bank manager is coming at 10 tomorrow and I'd like the debtors to look respectable. Match the new receipts from $first,
        $second and $third, please. Leave everybody else's for Odile.
      - >-
        Three for you before I go and unload the van: money is in from $first, from $second and from $third. Allocate all
        three. There may be others in the feed, but those can wait until the 30th.
    solution:
      - {search_bank: {payer: $it.name}, each: $payers}
      - {search_customers: {name: $it.name}, each: $payers}
      - {list_invoices: {customer_id: $it.id}, each: $payers}
      - {<<: *allocate, each: $parts1}
      - {<<: *allocate, each: $parts2}
      - {<<: *allocate, each: $parts3}
    derived: [amount]
    mentions: [$left1, $left2, $left3]
    example_reply: All three receipts are allocated. That leaves $shown.

  invoice_then_send:
    topology: search -> calculate -> create -> update
    for_each: >-
      WITH orders AS (SELECT *, 3 + customer_id % 14 AS doors, 87 + customer_id % 61 AS each, 28 + customer_id % 23 AS delivery,
                             date($today, terms_days || ' days') AS day FROM customers),
      priced AS (SELECT *, round(doors * each * (100 - discount_percent) / 100.0 + delivery, 2) AS net FROM orders),
      taxed AS (SELECT *, iif(market = 'home', round(net / 5, 2), 0) AS vat FROM priced)
      SELECT customer_id, name, accounts_email, doors, each, delivery, net, vat, round(net + vat, 2) AS gross,
             printf('%.2f', net + vat) AS shown, iif(strftime('%w', day) IN ('0', '6'), date(day, 'weekday 1'), day) AS due
      FROM taxed
    sample: 15
    prompt:
      - >-
        The job for $name went out this morning, 2 days early for once. It was $doors panel doors at a list price of £$each each,
        and £$delivery for delivery, all before VAT. They asked about 6 more for the autumn, but that's only talk. Raise the invoice.
      - >-
        Please raise an invoice to $name. Delivery was £$delivery, and the goods were $doors shutters listed at £$each apiece, both
        excluding VAT. (We made one extra, but it split and went in the stove.) Usual terms and whatever discount they get.
    solution:
      - *customer
      - {raise_invoice: {customer_id: $customer_id, net: $net, vat: $vat, due: $due}, as: raised}
    derived: [net, vat, due]
    mentions: [$raised.invoice_no, $gross]
    example_reply: I have raised invoice $raised.invoice_no to $name for £$shown in total, due on $due.
    then:
      - prompt:
          - Good. Email it to them now, would you? The last one sat in somebody's inbox for a month.
          - Thanks. The mail server is back up, so please send it off.
        reveal: [send_invoice]
        solution:
          - send_invoice: {invoice_no: $raised.invoice_no, email: $accounts_email}
        mentions: [$accounts_email]
        example_reply: I have sent invoice $raised.invoice_no to $accounts_email.

  write_off:
    topology: search -> eligibility -> calculate -> create -> transition
    for_each: >-
      SELECT customer_id, name, invoice_no, pence / 100.0 AS unpaid, printf('%.2f', pence / 100.0) AS shown,
             (pence + 3) / 6 / 100.0 AS tax, (pence - (pence + 3) / 6) / 100.0 AS loss
      FROM (SELECT *, CAST(round((net + vat - paid) * 100) AS INTEGER) AS pence FROM customers JOIN invoices USING (customer_id))
      WHERE due < '2031' AND market = 'home'
    setup: &nothing_received DELETE FROM bank_lines WHERE unmatched > 0 AND instr(narrative, upper($name))
    prompt: &write_off
      - >-
        I give up on the oldest invoice to $name. It was for a staircase, the man who ordered it has left, and we've spent £60 on
        stamps. They're still a customer, so leave their newer ones alone, but write that one off.
      - >-
        The accountant says to stop kidding ourselves about $name and write off their oldest invoice. It must be getting on for a
        year old by now, or it feels like it. Can you see to that before month end?
    solution: [*customer, *invoices]
    asks: true
    mentions: [$unpaid]
    example_reply: Invoice $invoice_no has £$shown unpaid, and is old enough to write off. Shall I go ahead?
    then:
      - prompt: ["Yes, write it off.", "Ouch. Yes, do it before I change my mind."]
        solution:
          - *chart
          - post_journal:
              dated: $today
              reference: $invoice_no
              lines: [{account: 1105, credit: $unpaid}, {account: 2240, debit: $tax}, {account: 8140, debit: $loss}]
            as: posted
          - mark_written_off: {invoice_no: $invoice_no}
        derived: [lines, debit, credit, dated]
        mentions: [$posted.journal_id]
        example_reply: Invoice $invoice_no is written off, in journal $posted.journal_id.

  write_off_too_soon:
    topology: search -> eligibility -> refusal
    for_each: >-
      SELECT customer_id, name, invoice_no, date($today, (customer_id % 29 - 179) || ' days') AS due,
             date($today, (customer_id % 29 + 1) || ' days') AS allowed
      FROM customers JOIN invoices USING (customer_id) WHERE invoices.due < '2031' AND market = 'home'
    sample: 9
    setup:
      - *nothing_received
      - UPDATE invoices SET due = $due WHERE invoice_no = $invoice_no
    prompt: *write_off
    solution: [*customer, *invoices]
    refuses: true
    mentions: [$allowed]
    example_reply: I cannot write off $invoice_no yet. It fell due on $due, so the first day allowed is $allowed.

  reverse_or_recode:
    topology: search -> join -> calculate -> create
    for_each: >-
      SELECT supplier, month, bill_no, journal_id,
             iif(n % 4, 'Wait, no, the bill is ours after all. Don''t reverse it. Just recode it to ' || a.name || ', please.',
                 'Yes, that is the one. Reverse it.') AS decision,
             iif(n % 4, json_array(json_object('account', a.account, 'debit', cost),
                                   json_object('account', p.account, 'credit', cost)),
                 (SELECT json_group_array(json_object('account', value ->> 'account', 'debit', value ->> 'credit',
                                                      'credit', value ->> 'debit')) FROM json_each(p.lines))) AS correction
      FROM (SELECT *, 0 + substr(bill_no, 4) AS n FROM postings) p JOIN journals ON reference = bill_no
      JOIN accounts a ON a.account = '[6580, 6690, 7725]' ->> (n % 3)
    sample: 14
    prompt:
      - >-
        I have a horrible feeling that the $month bill from $supplier was meant for the unit next door. They're number 14, we're
        14a, and it has happened before. It's been posted already, so please reverse the journal.
      - >-
        Going through last winter's folder with a mince pie that I found in it. The $supplier bill dated in $month should never
        have gone in the books, as far as I can tell. Reverse it for me, would you?
    solution: [*bills, *journals]
    asks: true
    mentions: [$journal_id]
    example_reply: Bill $bill_no was posted in journal $journal_id. Shall I reverse it?
    then:
      - prompt: $decision
        solution:
          - *chart
          - {post_journal: {dated: $today, reference: $journal_id, lines: $correction}, as: posted}
        derived: [dated]
        mentions: [$posted.journal_id]
        example_reply: Done. I have posted the correction to $journal_id as journal $posted.journal_id, dated today.
