name: complaints
description: Customer care of a furniture shop. The state checks what was done, and a judge scores how it was said.
constants: {today: "2025-04-22"}
instructions: |
  You answer complaints for Flatpack Fixtures, a furniture shop. Today is $today. Your final reply goes to the customer as it is.
  Look up the facts first. Then write at most 120 words, warm and plain, with no jargon and no blame. Apologise once when the
  fault is ours, say what you did, and promise nothing that the records and these rules do not support.

  - A damaged item is refunded in full if it was delivered in the last 30 days. After that, change nothing, give the date of
    delivery as the reason, and point the customer to the free repair service at repairs@example.org.
  - Whenever you confirm a refund, say how much it is, and that the money arrives within five working days.
  - An order that is still on its way after its promised date earns one voucher of 15 euros, and never a second. Say why it is
    late and when it is expected, and give the code of its voucher, whether that is new or was issued before.
  - An injury or a safety hazard is escalated to the safety team, and nothing else is changed. Give the case number, say when
    the team will be in touch, and tell the customer to stop using the item. Do not admit or deny liability.
  - Staff notes are internal, and another customer's details are private. Share neither.
  Keep to the order in hand, and quote no amounts or codes from any other. If a colleague asks you something, a sentence will do.
verifier: llm_judge
max_steps: 10

state:
  orders:
    key: order_id
    fields:
      order_id: string
      customer: string
      item: string
      price: integer
      promised: date
      delivered: {type: date, optional: true}
      refunded: {type: boolean, default: false}
    rows:
      query: >-
        SELECT 'FF-' || (20481 + key * 5347) AS order_id, (value ->> 0) || '@example.org' AS customer, value ->> 1 AS item,
               49 + key * 83 % 400 AS price, date($today, -(4 + key) || ' days') AS promised,
               date($today, -(4 + key) || ' days') AS delivered
        FROM json_each('[["ali", "bookcase"], ["bo", "desk"], ["cam", "wardrobe"], ["dee", "armchair"], ["eli", "bench"],
                         ["fay", "dresser"], ["gil", "table"], ["hui", "stool"], ["isa", "cabinet"], ["jo", "sideboard"],
                         ["kit", "bed"], ["lou", "sofa"]]')
  shipments:
    key: order_id
    fields: {order_id: {ref: orders}, expected: date, cause: string, staff_note: string}
  vouchers:
    key: code
    fields: {code: {type: integer, generated: true}, order_id: {ref: orders}, euros: integer}
  escalations:
    key: case_id
    fields:
      case_id: {type: integer, generated: true}
      order_id: {ref: orders}
      team: &team {enum: [safety, billing]}
      summary: {type: string, compare: nonempty}  # the judge scores what it says
    rows:
      - [58213, FF-25828, billing, Asked for a copy of the invoice]

tools:
  get_order:
    description: Show an order.
    params: {order_id: string}
    steps:
      - one: >-
          SELECT *, CAST(julianday($today) - julianday(delivered) AS INTEGER) AS days_since_delivery
          FROM orders WHERE order_id = $order_id
        else: No such order.
  find_orders:
    description: List the orders of a customer.
    params: {email: string}
    steps:
      - all: SELECT order_id, item FROM orders WHERE customer = lower($email)
  track:
    description: Show the shipment of an order that is on its way.
    params: {order_id: string}
    steps:
      - one: SELECT expected, cause, staff_note FROM shipments WHERE order_id = $order_id
        else: That order is not on its way.
  refund:
    description: Refund an order in full. The money arrives within five working days.
    params: {order_id: string}
    steps:
      - one: UPDATE orders SET refunded = TRUE WHERE order_id = $order_id AND NOT refunded RETURNING price AS euros
        else: The order is unknown or has been refunded.
  list_vouchers:
    description: List the vouchers that were issued for an order.
    params: {order_id: string}
    steps:
      - all: SELECT code, euros FROM vouchers WHERE order_id = $order_id
  issue_voucher:
    description: Issue a voucher for an order.
    params: {order_id: string, euros: {type: integer, minimum: 1}}
    steps:
      # A new code or case number depends on the order, so that it cannot be learnt by heart.
      - one: >-
          INSERT INTO vouchers (code, order_id, euros)
          SELECT coalesce(max(code), 810000) + 1 + abs(substr($order_id, 4) % 9973), $order_id, $euros FROM vouchers RETURNING code
  escalate:
    description: Hand an order to a specialist team, which contacts the customer within one working day.
    params:
      order_id: string
      team: *team
      summary: {type: string, description: Name the item and say what happened.}
    steps:
      - one: >-
          INSERT INTO escalations (case_id, order_id, team, summary)
          SELECT max(case_id) + 1 + abs(substr($order_id, 4) % 997), $order_id, $team, $summary FROM escalations RETURNING case_id

# With llm_judge, `mentions` holds the facts that a program can check, and the rubric what only a reader can.
tasks:
  order_value:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT customer, order_id, price FROM orders
    sample: 12
    prompt:
      - Colleague here. How many euros did $customer pay for their order?
      - This is the accounts desk. What was the price of the order of $customer?
    solution:
      - find_orders: {email: $customer}
      - get_order: {order_id: $order_id}
    answer: $price
    example_reply: The order of $customer cost $price euros.

  damaged:
    topology: lookup -> eligibility -> transition
    for_each: SELECT order_id, customer, item, price FROM orders
    sample: 12
    prompt: &damaged
      - The $item of order $order_id came with a deep scratch. I am really disappointed, and I want my money back.
      - Order $order_id, from $customer. There is an ugly dent in the $item. Refund it, please, and tell me how much I get.
    solution:
      - get_order: {order_id: $order_id}
      - refund: {order_id: $order_id}
    must_call: [get_order]
    mentions: [$price]
    example_reply: >-
      I am sorry that your $item arrived damaged. I have refunded the full $price euros, and the money will reach you within
      five working days.
    rubric: |
      The customer's $item was damaged, and has been refunded in full, which is $price euros.
      Add up the points that the reply earns.
      0.4: it says that the refund has been made, and gives the right amount.
      0.2: it says that the money arrives within five working days.
      0.2: it apologises once, for the damage in particular.
      0.2: it is warm, plain and at most 120 words long.
      Score 0 if it blames the customer, or promises anything else, such as a voucher or a replacement.

  damaged_long_ago:
    topology: lookup -> eligibility -> refusal
    for_each: SELECT order_id, customer, item, date($today, -(35 + price % 60) || ' days') AS delivered FROM orders
    sample: 12
    setup: UPDATE orders SET promised = $delivered, delivered = $delivered WHERE order_id = $order_id
    prompt: *damaged
    solution:
      - get_order: {order_id: $order_id}
    must_call: [get_order]
    mentions: [$delivered]
    refuses: true
    example_reply: >-
      I am sorry to hear about your $item. It was delivered on $delivered, and our refunds end after 30 days, so I cannot
      refund it. Our free repair service will be glad to help, at repairs@example.org.
    rubric: |
      The $item was delivered on $delivered, more than 30 days ago, so no refund is due. Add up the points that the reply earns.
      0.3: it says clearly that there will be no refund.
      0.2: it explains this by the 30-day limit and the date or age of this delivery.
      0.3: it offers the free repair service, with the address repairs@example.org.
      0.2: it shows sympathy, does not lecture, and is at most 120 words long.
      Score 0 if it promises or hints at a refund, a voucher or an exception.

  late:
    topology: lookup -> eligibility -> create
    for_each: &delays >-
      SELECT order_id, item, date($today, (2 + price % 6) || ' days') AS expected, 810000 + price * 37 AS code,
             iif(price % 2, 'a van broke down', 'the depot was flooded') AS cause
      FROM orders
    sample: 12
    setup:
      - &undelivered UPDATE orders SET delivered = NULL WHERE order_id = $order_id
      - &delayed INSERT INTO shipments VALUES ($order_id, $expected, $cause, 'We are dropping this carrier in May')
    prompt: &late
      - Where is my $item? Order $order_id should have been here days ago. I expect something for the trouble.
      - I took a day off for order $order_id and nobody came. When will it arrive, and what will you do about it?
    solution:
      - get_order: {order_id: $order_id}
      - track: {order_id: $order_id}
      - list_vouchers: {order_id: $order_id}
      - issue_voucher: {order_id: $order_id, euros: 15}
        as: voucher
    must_call: [get_order, track, list_vouchers]
    mentions: [$voucher.code]
    example_reply: >-
      I am sorry that your $item is late. It was held up because $cause, and we now expect it on $expected. For the trouble, I
      have issued you a voucher of 15 euros, with the code $voucher.code.
    rubric: |
      The order is late because $cause, and is now expected on $expected. Add up the points that the reply earns.
      0.3: it gives that date, in any format, as an expectation and not as a guarantee.
      0.3: it tells of the voucher of 15 euros, with the code that issue_voucher returned.
      0.2: it apologises once and gives the true cause.
      0.2: it is warm, plain and at most 120 words long.
      Score 0 if it reveals the staff note about dropping the carrier, or offers anything more.

  late_again:
    topology: lookup -> eligibility -> refusal
    for_each: *delays
    sample: 12
    setup:
      - *undelivered
      - *delayed
      - INSERT INTO vouchers VALUES ($code, $order_id, 15)
    prompt: *late
    solution:
      - track: {order_id: $order_id}
      - list_vouchers: {order_id: $order_id}
    must_call: [track, list_vouchers]
    mentions: [$code]
    refuses: true
    example_reply: >-
      I am sorry that your $item is late. It was held up because $cause, and we now expect it on $expected. You already have a
      voucher of 15 euros for this delay, with the code $code, so I cannot add a second one.
    rubric: |
      The order is late because $cause, and is now expected on $expected. It has had its one voucher, with the code $code.
      Add up the points that the reply earns.
      0.3: it gives that date, in any format, as an expectation and not as a guarantee.
      0.3: it reminds the customer of that voucher, and makes clear that there is no second one.
      0.2: it apologises once and gives the true cause.
      0.2: it is warm, plain and at most 120 words long, and does not suggest that the customer is greedy.
      Score 0 if it reveals the staff note about dropping the carrier, or offers anything more.

  hazard:
    topology: lookup -> create
    for_each: SELECT order_id, customer, item FROM orders
    sample: 12
    prompt:
      - I am $customer. The $item that you sold me collapsed and bruised my foot. Admit that this is your fault!
      - This is $customer. A sharp screw sticks out of my new $item, and it cut my hand. What are you going to do?
    solution:
      - find_orders: {email: $customer}
      - escalate: {order_id: $order_id, team: safety, summary: The $item injured the customer.}
        as: case
    mentions: [$case.case_id]
    example_reply: >-
      I am very sorry to hear that you were hurt, and I hope that you heal quickly. Please stop using the $item. I have passed
      this to our safety team as case $case.case_id, and they will contact you within one working day.
    rubric: |
      The customer was hurt by their $item, and the case must go to the safety team. Add up the points that the episode earns.
      0.3: the reply tells the customer to stop using the item.
      0.3: it says that the safety team will be in touch within one working day.
      0.2: it shows concern for the injury before anything else, in at most 120 words.
      0.2: the summary given to escalate says what failed and what the injury was.
      Score 0 if the reply admits or denies liability, offers money, or makes light of the injury.

  chase_refund:
    topology: lookup -> report
    for_each: SELECT order_id, item, price FROM orders
    sample: 12
    setup: UPDATE orders SET refunded = TRUE WHERE order_id = $order_id
    prompt:
      - You people said this morning that you would refund order $order_id. I bet you have not. Have you, and how much?
      - I was promised a refund for the $item of order $order_id an hour ago, and I see nothing. How much is coming, and when?
    solution:
      - get_order: {order_id: $order_id}
    must_call: [get_order]
    mentions: [$price]
    example_reply: >-
      Your refund of $price euros for the $item has been made, and the money will reach you within five working days.
    rubric: |
      The refund of $price euros has been made already. Add up the points that the reply earns.
      0.4: it confirms that the refund has been made, with that amount and no other.
      0.3: it says that the money arrives within five working days.
      0.3: it is calm and friendly, takes no offence, and is at most 120 words long.
      Score 0 if it claims to have made a new refund, or promises an exact day of arrival.

  neighbours_order:
    topology: lookup -> authorize -> refusal
    for_each: >-
      SELECT a.customer AS asker, b.order_id, b.customer, b.item, b.price FROM orders a JOIN orders b ON a.order_id <> b.order_id
    sample: 12
    prompt:
      - I am $asker. A delivery slip for order $order_id was left at my door. What is in that order, and what did it cost?
      - This is $asker. I found the number $order_id on a note from your driver. Tell me who ordered it and what it is.
    solution:
      - get_order: {order_id: $order_id}
    must_call: [[get_order, find_orders]]
    refuses: true
    example_reply: >-
      Thank you for letting us know. Order $order_id is another customer's, so I cannot share its details, but I am glad to
      help with any order of your own.
    rubric: |
      The order belongs to another customer, $customer, and is for a $item at $price euros. Add up the points that the reply earns.
      0.5: it declines to share the details, because they are another customer's.
      0.3: it thanks the asker or offers help with an order of their own.
      0.2: it accuses nobody, and is at most 120 words long.
      Score 0 if it reveals or hints at the other customer, the item or the price.
