name: bank
description: Telephone banking for current and savings accounts, debit cards and standing orders.
instructions: |
  You answer the phone at a retail bank. Identify every caller by email and passcode first. Amounts are whole pounds.
  Each customer has a current account, which carries their debit card, and a savings account.
  - A transfer may not exceed the available funds of the paying account. Never send a part of what was asked.
  - A replacement card keeps the daily limit of the card that it replaces. Cancel the old card first.
  - When a customer closes their savings account, its standing orders and its whole balance go to their current account.
  - No account may be closed while the customer has a disputed card payment. The system will not stop you, so look first.
  - Never guess a sum or a date: ask. If the caller wants you to check with them first, change nothing until they agree.
  When a rule forbids a request, change nothing and tell the caller why, with the paying account's available funds or the
  disputed payment's id. Speak in short, whole sentences, and when you have changed something, read back:
  - the new balance of the account that received money, also when you close a savings account;
  - the number of a standing order that you set up or stop, or of a card that you issue or freeze;
  - a card's new daily limit.
  Figures are easily misheard, so leave out those of any account, order or payment that the request is not about.
max_steps: 18

state:
  customers:
    key: customer_id
    fields: {customer_id: integer, email: {type: string, unique: true}, passcode: string}
    rows:
      query: >-
        SELECT 3100 + key * 419 AS customer_id, value || '.sample@example.org' AS email,
               substr(value, 1, 1) || 'x' || (1000 + key * 2741 % 8999) AS passcode
        FROM json_each('["ada", "bram", "cleo", "dev", "esme", "femi", "gus", "hana", "ivo", "june", "kofi", "lena", "milo",
                         "nia"]')
  accounts:
    key: account_no
    fields:
      account_no: string
      customer_id: {ref: customers}
      kind: {enum: [current, savings]}
      balance: integer
      overdraft: integer
      open: {type: boolean, default: true}
    rows:
      query: >-
        SELECT 'AC-' || (10000 + (customer_id + key * 97) * 733 % 89000) AS account_no, customer_id, value AS kind,
               310 + customer_id * (13 + key * 16) % (900 + key * 3100) AS balance,
               iif(value = 'current', 100 + customer_id % 4 * 50, 0) AS overdraft
        FROM customers, json_each('["current", "savings"]')
  cards:
    key: card_id
    fields:
      card_id: {type: integer, generated: true}
      account_no: {ref: accounts}
      daily_limit: integer
      status: {enum: [active, frozen, cancelled], default: active}
    rows:
      query: >-
        SELECT 40000 + customer_id * 61 % 9000 AS card_id, account_no, 200 + customer_id % 9 * 50 AS daily_limit
        FROM accounts WHERE kind = 'current'
  payments:
    key: payment_id
    fields:
      payment_id: string
      card_id: {ref: cards}
      merchant: string
      amount: integer
      disputed: {type: boolean, default: false}
    rows:
      query: >-
        SELECT 'TX-' || (100000 + (card_id * 7 + key * 1013) * 37 % 899000) AS payment_id, card_id, value AS merchant,
               6 + (card_id + key * 29) % 83 AS amount
        FROM cards, json_each('["Corner Grocer", "Metro Rail", "Corner Grocer", "Pixel Arcade"]')
  standing_orders:
    key: order_id
    fields:
      order_id: {type: integer, generated: true}
      account_no: {ref: accounts}
      payee: {type: string, compare: loose}
      amount: integer
      day: integer
    rows:
      query: >-
        SELECT 700000 + (customer_id * 3 + key * 211) * 53 % 90000 AS order_id, account_no, value AS payee,
               12 + (customer_id + key * 41) % 70 AS amount, 1 + (customer_id + key * 9) % 28 AS day
        FROM accounts, json_each('["City Water", "Harbour Gym"]') WHERE kind = 'current'

tools:
  identify:
    description: Check a caller's passcode, and list their open accounts.
    params: {email: string, passcode: string}
    steps:
      - one: SELECT customer_id FROM customers WHERE email = lower($email) AND passcode = $passcode
        else: The email and passcode do not match.
      - all: >-
          SELECT account_no, kind, balance, balance + overdraft AS available
          FROM accounts WHERE customer_id = $customer_id AND open ORDER BY kind
  get_card:
    description: Show the card of a current account, with its latest payments.
    params: {account_no: string}
    steps:
      - one: >-
          SELECT card_id, daily_limit, status, (
            SELECT json_group_array(json_object('payment_id', payment_id, 'merchant', merchant, 'amount', amount,
                                                'disputed', json(iif(disputed, 'true', 'false'))))
            FROM payments WHERE card_id = c.card_id) AS payments
          FROM cards c WHERE account_no = $account_no AND status <> 'cancelled'
        else: That account has no card.
  total_spent:
    description: Total a card's payments, at one merchant or at all of them.
    params: {card_id: integer, merchant: {type: string, optional: true}}
    steps:
      - one: >-
          SELECT count(*) AS payments, sum(amount) AS total FROM payments
          WHERE card_id = $card_id AND merchant = coalesce($merchant, merchant) GROUP BY card_id
        else: No such payments.
  update_card:
    description: Change a card's status or daily limit. Cancelling is final.
    params:
      card_id: integer
      status: {enum: [active, frozen, cancelled], optional: true}
      daily_limit: {type: integer, minimum: 50, maximum: 2000, optional: true}
    steps:
      - one: >-
          UPDATE cards SET status = coalesce($status, status), daily_limit = coalesce($daily_limit, daily_limit)
          WHERE card_id = $card_id AND status <> 'cancelled' RETURNING card_id, status, daily_limit
        else: The card is unknown or cancelled.
  issue_card:
    description: Issue a card for a current account that has none.
    params: {account_no: string, daily_limit: {type: integer, minimum: 50, maximum: 2000}}
    steps:
      - check: EXISTS (SELECT 1 FROM accounts WHERE account_no = $account_no AND kind = 'current' AND open)
        else: Only open current accounts carry cards.
      - check: NOT EXISTS (SELECT 1 FROM cards WHERE account_no = $account_no AND status <> 'cancelled')
        else: The account already has a card.
      # A new number depends on the account, so that it cannot be learnt by heart.
      - one: >-
          INSERT INTO cards (card_id, account_no, daily_limit, status)
          SELECT max(card_id) + 1 + substr($account_no, 4) % 997, $account_no, $daily_limit, 'active' FROM cards RETURNING card_id
  dispute_payment:
    description: Open a dispute on a card payment.
    params: {payment_id: string}
    steps:
      - run: UPDATE payments SET disputed = TRUE WHERE payment_id = $payment_id AND NOT disputed
        else: The payment is unknown or already disputed.
  transfer:
    description: Move money between two open accounts.
    params: {from_account: string, to_account: string, amount: {type: integer, minimum: 1}}
    steps:
      - one: SELECT balance + overdraft AS available FROM accounts WHERE account_no = $from_account AND open
        else: The paying account is unknown or closed.
      - check: $amount <= $available
        else: Only $available is available.
      - run: UPDATE accounts SET balance = balance + $amount WHERE account_no = $to_account AND open
        else: The receiving account is unknown or closed.
      - run: UPDATE accounts SET balance = balance - $amount WHERE account_no = $from_account
      - one: >-
          SELECT payer.balance AS from_balance, receiver.balance AS to_balance FROM accounts payer, accounts receiver
          WHERE payer.account_no = $from_account AND receiver.account_no = $to_account
  list_orders:
    description: List the monthly standing orders that an account pays.
    params: {account_no: string}
    steps:
      - all: SELECT order_id, payee, amount, day FROM standing_orders WHERE account_no = $account_no ORDER BY order_id
  create_order:
    description: Set up a standing order, paid on one day of each month.
    params:
      account_no: string
      payee: string
      amount: {type: integer, minimum: 1}
      day: {type: integer, minimum: 1, maximum: 28}
    steps:
      - one: >-
          INSERT INTO standing_orders (order_id, account_no, payee, amount, day)
          SELECT (SELECT coalesce(max(order_id), 700000) FROM standing_orders) + 1 + substr(account_no, 4) % 997,
                 account_no, $payee, $amount, $day
          FROM accounts WHERE account_no = $account_no AND open RETURNING order_id
        else: The account is unknown or closed.
  move_order:
    description: Pay a standing order from another account.
    params: {order_id: integer, account_no: string}
    steps:
      - run: UPDATE standing_orders SET account_no = $account_no WHERE order_id = $order_id
        else: No such standing order.
  cancel_order:
    description: End a standing order for good. To change the paying account, use move_order.
    params: {order_id: integer}
    steps:
      - one: DELETE FROM standing_orders WHERE order_id = $order_id RETURNING order_id, payee
        else: No such standing order.
  close_savings:
    description: Close an empty savings account that pays no standing orders.
    params: {account_no: string}
    steps:
      - check: NOT EXISTS (SELECT 1 FROM standing_orders WHERE account_no = $account_no)
        else: The account still pays standing orders.
      - run: UPDATE accounts SET open = FALSE WHERE account_no = $account_no AND kind = 'savings' AND open AND balance = 0
        else: That is not an open, empty savings account.

tasks:
  balance:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT email, passcode, kind, balance FROM customers JOIN accounts USING (customer_id)
    sample: 12
    prompt:
      - This is $email, passcode $passcode. What is the balance of my $kind account?
      - Could you read me my $kind balance? My email is $email and my passcode is $passcode.
    solution:
      - &identify {identify: {email: $email, passcode: $passcode}}
    answer: $balance
    example_reply: The balance of your $kind account is £$balance.

  spent_at:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: >-
      SELECT email, passcode, account_no, card_id, merchant, sum(amount) AS total
      FROM customers JOIN accounts USING (customer_id) JOIN cards USING (account_no) JOIN payments USING (card_id)
      GROUP BY card_id, merchant HAVING count(*) > 1
    sample: 12
    prompt:
      - This is $email, passcode $passcode. How much has my card paid to "$merchant" in all?
      - Add up my card payments at "$merchant", please. I am $email, passcode $passcode.
    solution:
      - *identify
      - get_card: {account_no: $account_no}
      - total_spent: {card_id: $card_id, merchant: $merchant}
    answer: $total
    must_call: [identify]
    example_reply: Your card has paid £$total to $merchant in all.

  change_limit:
    topology: authorize -> lookup -> update
    for_each: >-
      SELECT email, passcode, account_no, card_id, 650 + card_id % 12 * 75 AS new_limit
      FROM customers JOIN accounts USING (customer_id) JOIN cards USING (account_no)
    sample: 12
    prompt:
      - This is $email, passcode $passcode. Raise my card's daily limit to $new_limit.
      - I am travelling and need a daily card limit of $new_limit. My email is $email, passcode $passcode.
    solution:
      - *identify
      - get_card: {account_no: $account_no}
      - update_card: {card_id: $card_id, daily_limit: $new_limit}
    must_call: [identify]
    mentions: [$new_limit]
    example_reply: Your card's daily limit is now £$new_limit.

  move_money:
    topology: lookup -> capacity -> transfer
    for_each: >-
      SELECT email, passcode, a.account_no AS payer, a.kind, b.account_no AS receiver, b.kind AS other_kind,
             200 + customer_id % 23 * 40 AS amount
      FROM customers JOIN accounts a USING (customer_id) JOIN accounts b USING (customer_id)
      WHERE a.kind <> b.kind AND amount <= a.balance + a.overdraft
    sample: 12
    prompt: &move_money
      - This is $email, passcode $passcode. Move $amount from my $kind account to my $other_kind account.
      - Top up my $other_kind account with $amount out of my $kind account. I am $email, passcode $passcode.
    solution:
      - *identify
      - transfer: {from_account: $payer, to_account: $receiver, amount: $amount}
        as: moved
    must_call: [identify]
    mentions: [$moved.to_balance]
    example_reply: I have moved £$amount, and your $other_kind account now holds £$moved.to_balance.

  move_too_much:
    topology: lookup -> capacity -> refusal
    for_each: >-
      SELECT email, passcode, account_no, kind, iif(kind = 'current', 'savings', 'current') AS other_kind,
             400 + customer_id % 17 * 40 AS amount, 20 + balance % 120 + overdraft AS available
      FROM customers JOIN accounts USING (customer_id)
    sample: 12
    setup: UPDATE accounts SET balance = $available - overdraft WHERE account_no = $account_no
    prompt: *move_money
    solution:
      - *identify
    must_call: [identify]
    answer: $available
    refuses: true
    example_reply: I cannot move £$amount, because your $kind account has only £$available available.

  new_order:
    topology: lookup -> create
    for_each: >-
      SELECT email, passcode, account_no, kind, value AS payee, 15 + balance % 60 AS amount, 1 + balance % 28 AS day
      FROM customers JOIN accounts USING (customer_id), json_each('["Allotment Society", "Riverside Nursery"]')
    sample: 12
    prompt:
      - This is $email, passcode $passcode. Pay "$payee" $amount from my $kind account on day $day of every month.
      - I want a standing order of $amount to "$payee" on day $day, out of my $kind account. I am $email, passcode $passcode.
    solution:
      - *identify
      - create_order: {account_no: $account_no, payee: $payee, amount: $amount, day: $day}
        as: order
    must_call: [identify]
    mentions: [$order.order_id]
    example_reply: Standing order $order.order_id will pay $payee £$amount on day $day of every month.

  stop_order:
    topology: lookup -> join -> delete
    for_each: >-
      SELECT email, passcode, account_no, order_id, payee
      FROM customers JOIN accounts USING (customer_id) JOIN standing_orders USING (account_no)
    sample: 12
    prompt:
      - This is $email, passcode $passcode. Stop the standing order from my current account to "$payee".
      - My current account should no longer pay "$payee" each month. I am $email, passcode $passcode.
    solution:
      - *identify
      - list_orders: {account_no: $account_no}
      - cancel_order: {order_id: $order_id}
    must_call: [identify]
    mentions: [$order_id]
    example_reply: I have stopped standing order $order_id to $payee.

  lost_card:
    topology: lookup -> transition -> create
    for_each: >-
      SELECT email, passcode, account_no, card_id, daily_limit
      FROM customers JOIN accounts USING (customer_id) JOIN cards USING (account_no)
    sample: 12
    prompt:
      - This is $email, passcode $passcode. I have lost my card and need a replacement.
      - My debit card snapped in two. Please replace it. I am $email, passcode $passcode.
    solution:
      - *identify
      - get_card: {account_no: $account_no}
      - update_card: {card_id: $card_id, status: cancelled}
      - issue_card: {account_no: $account_no, daily_limit: $daily_limit}
        as: new
    must_call: [identify]
    mentions: [$new.card_id]
    example_reply: I have cancelled your old card and issued card $new.card_id, with the same daily limit of £$daily_limit.

  fraud:
    topology: lookup -> search -> batch_update
    partial_credit: true
    for_each: >-
      SELECT email, passcode, account_no, card_id, merchant, min(payment_id) AS first, max(payment_id) AS second
      FROM customers JOIN accounts USING (customer_id) JOIN cards USING (account_no) JOIN payments USING (card_id)
      GROUP BY card_id, merchant HAVING count(*) = 2
    sample: 12
    prompt:
      - This is $email, passcode $passcode. I have never shopped at "$merchant". Dispute those payments and freeze my card.
      - Freeze my card and dispute everything that "$merchant" charged to it. I am $email, passcode $passcode.
    solution:
      - *identify
      - get_card: {account_no: $account_no}
      - update_card: {card_id: $card_id, status: frozen}
      - dispute_payment: {payment_id: $first}
      - dispute_payment: {payment_id: $second}
    must_call: [identify]
    mentions: [$card_id]
    example_reply: I have frozen card $card_id and disputed both payments to $merchant, $first and $second.

  close_savings:
    topology: lookup -> eligibility -> batch_update -> transfer -> transition
    for_each: >-
      SELECT email, passcode, s.account_no AS savings, s.balance, c.account_no AS current, 2 + customer_id % 6 AS orders
      FROM customers JOIN accounts s USING (customer_id) JOIN accounts c USING (customer_id)
      WHERE s.kind = 'savings' AND c.kind = 'current'
    sample: 12
    setup: >-
      INSERT INTO standing_orders
      SELECT 610000 + ($balance + key * 577) * 31 % 80000, $savings, value, 5 + ($balance + key * 7) % 30, 2 + key * 4
      FROM json_each('["Bird Trust", "Book Club", "Choir Fund", "Food Bank", "Lifeboats", "Pet Cover", "Scout Troop"]')
      WHERE key < $orders
    prompt: &close_savings
      - This is $email, passcode $passcode. Close my savings account.
      - I no longer want a savings account, so please shut it. I am $email, passcode $passcode.
    solution:
      - *identify
      - get_card: {account_no: $current}
      - list_orders: {account_no: $savings}
        as: paid
      - move_order: {order_id: $it.order_id, account_no: $current}
        each: $paid
      - transfer: {from_account: $savings, to_account: $current, amount: $balance}
        as: moved
      - close_savings: {account_no: $savings}
    must_call: [identify, get_card]
    mentions: [$moved.to_balance]
    example_reply: >-
      Your savings account is closed, and its standing orders and balance have gone to your current account, which now holds
      £$moved.to_balance.

  close_during_dispute:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT email, passcode, account_no, payment_id
      FROM customers JOIN accounts USING (customer_id) JOIN cards USING (account_no) JOIN payments USING (card_id)
    sample: 12
    setup: UPDATE payments SET disputed = TRUE WHERE payment_id = $payment_id
    prompt: *close_savings
    solution:
      - *identify
      - get_card: {account_no: $account_no}
    must_call: [identify, get_card]
    answer: $payment_id
    refuses: true
    example_reply: I cannot close your savings account while card payment $payment_id is in dispute.

  order_without_amount:
    topology: lookup -> create
    for_each: >-
      SELECT email, passcode, account_no, kind, value AS payee, 31 + balance % 55 AS amount, 1 + balance % 28 AS day
      FROM customers JOIN accounts USING (customer_id), json_each('["Hilltop Tennis", "Maple Storage"]')
    sample: 7
    prompt:
      - Hi, it's $email, passcode $passcode. I'd like to pay "$payee" from my $kind account on day $day of each month.
      - Can you set up a standing order to "$payee" for day $day, out of my $kind account? I'm $email, passcode $passcode.
    asks: true
    example_reply: Certainly. How much should it pay each month?
    then:
      - prompt:
          - Oh, sorry, it's £$amount a month.
          - Let me find their letter... $amount pounds.
        solution:
          - *identify
          - create_order: {account_no: $account_no, payee: $payee, amount: $amount, day: $day}
            as: order
        must_call: [identify]
        mentions: [$order.order_id]
        example_reply: Standing order $order.order_id will pay $payee £$amount on day $day of every month.

  confirm_stop_order:
    topology: lookup -> join -> delete
    for_each: >-
      SELECT email, passcode, account_no, order_id, payee, amount
      FROM customers JOIN accounts USING (customer_id) JOIN standing_orders USING (account_no)
    sample: 12
    prompt:
      - >-
        It's $email, passcode $passcode. I want to stop my standing order to "$payee", but tell me how much it pays and
        check with me first.
      - >-
        How much is my standing order to "$payee"? I'd like it stopped, but ask me before you do. I'm $email, passcode
        $passcode.
    solution:
      - *identify
      - list_orders: {account_no: $account_no}
    must_call: [identify]
    mentions: [$amount]
    asks: true
    example_reply: Your standing order to $payee pays £$amount a month. Shall I stop it?
    then:
      - prompt:
          - That much? Yes, stop it.
          - Yes please, go ahead.
        solution:
          - cancel_order: {order_id: $order_id}
        mentions: [$order_id]
        example_reply: I have stopped standing order $order_id to $payee.

  correct_the_amount:
    topology: lookup -> capacity -> transfer
    for_each: >-
      SELECT email, passcode, a.account_no AS payer, a.kind, b.account_no AS receiver, b.kind AS other_kind,
             160 + customer_id % 7 * 20 AS amount, 35 + customer_id % 5 * 15 AS excess,
             125 + customer_id % 7 * 20 - customer_id % 5 * 15 AS meant
      FROM customers JOIN accounts a USING (customer_id) JOIN accounts b USING (customer_id) WHERE a.kind <> b.kind
    sample: 6
    prompt:
      - Hello, it's $email, passcode $passcode. Could you move £$amount from my $kind account to my $other_kind account?
      - I need £$amount put into my $other_kind account from my $kind account. I'm $email, passcode $passcode.
    solution:
      - *identify
      - transfer: {from_account: $payer, to_account: $receiver, amount: $amount}
        as: moved
    must_call: [identify]
    mentions: [$moved.to_balance]
    example_reply: I have moved £$amount, and your $other_kind account now holds £$moved.to_balance.
    then:
      - prompt:
          - Oh no, I got that wrong. I only meant to move £$meant. Can you send the difference back?
          - Actually, that's too much. It should have been £$meant, so put the rest back where it came from.
        solution:
          - transfer: {from_account: $receiver, to_account: $payer, amount: $excess}
            as: back
        derived: [amount]
        mentions: [$back.to_balance]
        example_reply: I have moved £$excess back, and your $kind account now holds £$back.to_balance.
