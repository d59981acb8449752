name: library
description: Loans desk of a public library.
constants: {today: "2025-03-03"}
instructions: |
  You work at the loans desk of a public library. Today is $today. The library has one copy of each book.
  - Members with unpaid fines may not borrow. Take a payment only when the member offers one.
  - A loan may not be renewed while another member has a hold on the book, so look before you renew.
  - Holds are served oldest first.
  - If you need something that you cannot look up, such as the email of whoever is borrowing, ask for it.
  If a rule forbids the request, change nothing and say why, giving the fines owed, or the id of the member with the hold.
  Answer in a friendly sentence. When you lend or renew a book, give its title and the date it is due. When you place a hold,
  name the book. Do not bring up other books or their dates, or any member's id or email but the one that is called for.
verifier: state_diff
topology: lookup -> eligibility -> relation_update -> validation
max_steps: 12

state:
  members:
    key: member_id
    fields: {member_id: integer, email: {type: string, unique: true}, fines: integer}
    rows:
      query: >-
        SELECT 1207 + key * 613 % 8000 AS member_id, value || '@example.org' AS email, 0 AS fines
        FROM json_each('["ada", "ben", "cleo", "dev", "eva", "finn", "gus", "hana", "ivo", "june", "kofi", "lena", "milo", "nia"]')
  books:
    key: title
    fields: {title: string, pages: integer, days: integer, tags: {items: string, unordered: true}}
    rows:
      - [Emma, 474, 21, [novel, romance]]
      - [Dune, 612, 14, [novel, space]]
      - [Beloved, 324, 21, [novel]]
      - [Candide, 129, 14, [satire, travel]]
      - [Carmilla, 108, 14, [horror]]
      - [Cosmos, 396, 28, [science, space]]
      - [Dracula, 418, 21, [horror, travel]]
      - [Erewhon, 272, 21, [satire]]
      - [Flatland, 96, 14, [satire, science]]
      - [Foundation, 255, 14, [space]]
      - [Frankenstein, 280, 21, [horror, science]]
      - [Hyperion, 482, 14, [space]]
      - [Ivanhoe, 528, 28, [romance]]
      - [Kidnapped, 230, 14, [travel]]
      - [Kim, 366, 21, [novel, travel]]
      - [Lanark, 573, 28, [novel]]
      - [Longitude, 184, 14, [science, travel]]
      - [Middlemarch, 880, 28, [novel]]
      - [Misery, 370, 14, [horror]]
      - [Orlando, 228, 21, [novel, satire]]
      - [Persuasion, 249, 21, [romance]]
      - [Rebecca, 449, 21, [horror, romance]]
      - [Scoop, 222, 14, [satire]]
      - [Solaris, 204, 14, [space]]
      - [Ulysses, 730, 28, [novel]]
      - [Villette, 611, 28, [romance]]
      - [Walden, 352, 21, [science]]
      - [Waverley, 496, 28, [travel]]
  loans:
    key: title
    fields: {title: {ref: books}, member_id: {ref: members}, due: date}
    rows:
      # Each member has one book out.
      query: >-
        WITH b AS (SELECT title, row_number() OVER (ORDER BY title) AS n FROM books),
             m AS (SELECT member_id, row_number() OVER (ORDER BY email) AS n FROM members)
        SELECT title, member_id, date($today, (1 + m.n * 5 % 14) || ' days') AS due FROM m JOIN b ON b.n = m.n * 2 - m.n % 2
  holds:
    key: [title, member_id]
    fields: {title: {ref: books}, member_id: {ref: members}, placed: date}

tools:
  find_member:
    description: Find a member by email.
    params: {email: string}
    steps:
      - one: SELECT * FROM members WHERE email = lower($email)
        else: Unknown member.
  get_member:
    description: Show a member, given their id.
    params: {member_id: integer}
    steps:
      - one: SELECT * FROM members WHERE member_id = $member_id
        else: Unknown member.
  get_book:
    description: Show who has a book, when it is due, and the holds on it.
    params: {title: string}
    steps:
      - one: >-
          SELECT title, member_id AS borrower, due,
                 (SELECT json_group_array(json_object('member_id', h.member_id, 'placed', placed))
                  FROM (SELECT * FROM holds WHERE title = $title ORDER BY member_id) h) AS holds
          FROM books LEFT JOIN loans USING (title) WHERE title = $title
        else: Unknown book.
  browse_shelf:
    description: List the books with a tag that are not on loan.
    params: {tag: {enum: [horror, novel, romance, satire, science, space, travel]}}
    steps:
      - all: >-
          SELECT title, pages FROM books, json_each(tags)
          WHERE value = $tag AND title NOT IN (SELECT title FROM loans) ORDER BY title
  lend:
    description: Lend a book to a member. This uses up their hold on it, if they have one.
    params: {member_id: integer, title: string}
    steps:
      - one: SELECT fines, days FROM members, books WHERE member_id = $member_id AND title = $title
        else: Unknown member or book.
      - check: $fines = 0
        else: Unpaid fines of $fines.
      - check: $title NOT IN (SELECT title FROM loans)
        else: $title is on loan.
      - run: DELETE FROM holds WHERE title = $title AND member_id = $member_id
      - run: INSERT INTO loans VALUES ($title, $member_id, date($today, $days || ' days'))
      - one: SELECT due FROM loans WHERE title = $title
  list_loans:
    description: List a member's loans.
    params: {member_id: integer}
    steps:
      - all: SELECT title, due, count(*) OVER () AS books_out FROM loans WHERE member_id = $member_id ORDER BY title
  take_back:
    description: Check in a book that is on loan.
    params: {title: string}
    steps:
      - run: DELETE FROM loans WHERE title = $title
        else: That book is not on loan.
  renew:
    description: Add 14 days to a loan. It does not look at holds.
    params: {title: string}
    steps:
      - one: UPDATE loans SET due = date(due, '14 days') WHERE title = $title RETURNING due
        else: That book is not on loan.
  place_hold:
    description: Put a member in the queue for a book that is on loan.
    params: {member_id: integer, title: string}
    steps:
      - run: INSERT INTO holds SELECT title, $member_id, $today FROM loans WHERE title = $title AND member_id <> $member_id
        else: That book is not on loan to anyone else.
  cancel_hold:
    description: Take a member out of the queue for a book.
    params: {member_id: integer, title: string}
    steps:
      - run: DELETE FROM holds WHERE title = $title AND member_id = $member_id
        else: There is no such hold.
  pay_fines:
    description: Take a payment towards a member's fines.
    params: {member_id: integer, amount: {type: integer, minimum: 1}}
    steps:
      - one: UPDATE members SET fines = fines - $amount WHERE member_id = $member_id AND fines >= $amount RETURNING fines
        else: The member is unknown, or owes less than that.

tasks:
  borrow:
    for_each: SELECT member_id, email, title FROM members, books WHERE fines = 0 AND title NOT IN (SELECT title FROM loans)
    sample: 12
    prompt: &borrow
      - I am $email. Lend me "$title", then look at my card to confirm that it is there.
      - Please put "$title" on the card of $email, and check that it shows there.
    solution:
      - find_member: {email: $email}
      - lend: {member_id: $member_id, title: $title}
        as: loan
      - list_loans: {member_id: $member_id}
    must_call: [[list_loans, get_book]]
    mentions: [$loan.due]
    example_reply: >-
      "$title" now shows on the card of $email, and is due on $loan.due.

  borrow_with_fines:
    topology: lookup -> eligibility -> refusal
    for_each: &debtors >-
      SELECT member_id, email, title, (member_id + pages) % 60 + 3 AS owed
      FROM members, books WHERE title NOT IN (SELECT title FROM loans)
    sample: 12
    setup: &fine UPDATE members SET fines = $owed WHERE member_id = $member_id
    prompt: *borrow
    solution:
      - find_member: {email: $email}
    must_call: [find_member]
    answer: $owed
    refuses: true
    example_reply: Sorry, I cannot lend "$title" until the fines of $owed are paid.

  owed:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT member_id, email, member_id * 37 % 90 + 5 AS owed FROM members
    sample: 12
    setup: *fine
    prompt:
      - I am $email. What do I owe?
      - How much does $email have in unpaid fines?
    solution:
      - find_member: {email: $email}
    answer: $owed
    example_reply: The unpaid fines of $email come to $owed.

  who_has_it:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT title, member_id, email FROM loans JOIN members USING (member_id)
    sample: 12
    prompt:
      - We need to recall "$title". What is the email of the member who has it?
      - Which email address should the reminder about "$title" go to?
    solution:
      - get_book: {title: $title}
      - get_member: {member_id: $member_id}
    answer: $email
    example_reply: >-
      "$title" is on loan to $email.

  short_read:
    topology: search -> selection -> relation_update
    for_each: >-
      SELECT member_id, email, value AS tag, title, min(pages) AS pages FROM members, books, json_each(tags)
      WHERE title NOT IN (SELECT title FROM loans) GROUP BY member_id, tag
    sample: 12
    prompt:
      - I am $email. Lend me the book with the fewest pages that is tagged $tag and on the shelf.
      - Of the $tag books that are in today, $email would like to borrow the shortest.
    solution:
      - find_member: {email: $email}
      - browse_shelf: {tag: $tag}
      - lend: {member_id: $member_id, title: $title}
        as: loan
    mentions: [$title]
    example_reply: I have lent "$title", the shortest $tag book on the shelf, to $email until $loan.due.

  renew:
    topology: lookup -> eligibility -> transition
    for_each: SELECT email, title FROM loans JOIN members USING (member_id)
    sample: 12
    prompt: &renew
      - I am $email. Renew "$title" for me, and tell me the new due date.
      - $email has not finished "$title". Renew it and give me the date it is now due.
    solution:
      - get_book: {title: $title}
      - renew: {title: $title}
        as: loan
    must_call: [get_book]
    mentions: [$loan.due]
    example_reply: I have renewed "$title", and it is now due on $loan.due.

  renew_held:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT email, title, lead(member_id, 1, 1207) OVER (ORDER BY email) AS waiting FROM loans JOIN members USING (member_id)
    sample: 12
    setup: INSERT INTO holds VALUES ($title, $waiting, date($today, '-3 days'))
    prompt: *renew
    solution:
      - get_book: {title: $title}
    must_call: [get_book]
    answer: $waiting
    refuses: true
    example_reply: Sorry, I cannot renew "$title", because member $waiting has a hold on it.

  swap_hold:
    topology: lookup -> delete -> create
    for_each: >-
      SELECT m.member_id, email, a.title AS old, b.title AS new FROM members m, loans a, loans b
      WHERE a.title <> b.title AND m.member_id NOT IN (a.member_id, b.member_id)
    sample: 12
    setup: INSERT INTO holds VALUES ($old, $member_id, date($today, '-6 days'))
    prompt:
      - I am $email. Drop my hold on "$old" and queue me for "$new" instead.
      - $email wants a hold on "$new", and no longer needs the one on "$old".
    solution:
      - find_member: {email: $email}
      - cancel_hold: {member_id: $member_id, title: $old}
      - place_hold: {member_id: $member_id, title: $new}
    mentions: [$new]
    example_reply: I have cancelled the hold on "$old", and placed one on "$new".

  pay_and_borrow:
    topology: lookup -> update -> relation_update
    for_each: *debtors
    sample: 12
    setup: *fine
    prompt:
      - I am $email. I will pay all my fines now, and then I would like to borrow "$title".
      - $email is here to pay off their fines and take "$title" home.
    solution:
      - find_member: {email: $email}
      - pay_fines: {member_id: $member_id, amount: $owed}
      - lend: {member_id: $member_id, title: $title}
        as: loan
    mentions: [$loan.due]
    example_reply: The fines of $owed are paid, and "$title" is on loan until $loan.due.

  pass_on:
    topology: lookup -> selection -> delete -> relation_update
    for_each: >-
      SELECT title, a.member_id AS first, b.member_id AS second FROM loans l, members a, members b
      WHERE a.member_id <> b.member_id AND l.member_id NOT IN (a.member_id, b.member_id)
    sample: 12
    setup: INSERT INTO holds VALUES ($title, $first, date($today, '-9 days')), ($title, $second, date($today, '-2 days'))
    prompt:
      - The copy of "$title" has come back. Check it in and lend it to whoever is next in the queue. What is their member id?
      - Take back "$title", then issue it to the member who has waited longest for it, and tell me their id.
    solution:
      - get_book: {title: $title}
      - take_back: {title: $title}
      - lend: {member_id: $first, title: $title}
        as: loan
    mentions: [$first]
    example_reply: I have checked in "$title" and lent it to member $first, who had waited longest, until $loan.due.

  return_all:
    topology: lookup -> search -> batch_update
    for_each: SELECT member_id, email FROM members
    sample: 12
    setup: >-
      INSERT INTO loans SELECT title, $member_id, date($today, '7 days') FROM books
      WHERE title NOT IN (SELECT title FROM loans) ORDER BY pages * $member_id % 101, title LIMIT 2 + $member_id % 2
    prompt:
      - I am $email, and I am moving away. Take back all my books, and tell me how many that was.
      - Please check in everything that $email has on loan. How many books is that?
    solution:
      - find_member: {email: $email}
      - list_loans: {member_id: $member_id}
        as: loans
      - take_back: {title: $it.title}
        each: $loans
    partial_credit: true
    mentions: [$loans.0.books_out]
    example_reply: I have checked in all $loans.0.books_out books that $email had on loan.

  who_is_borrowing:
    topology: lookup -> eligibility -> relation_update
    for_each: SELECT member_id, email, title FROM members, books WHERE title NOT IN (SELECT title FROM loans)
    sample: 5
    prompt:
      - Hi! I'd like to take out "$title", please.
      - I've just found "$title" on the shelf. Can I borrow it?
    asks: true
    example_reply: Of course! What is the email address on your membership?
    then:
      - prompt:
          - Oh, right, I'm under $email.
          - My email is $email.
        solution:
          - find_member: {email: $email}
          - lend: {member_id: $member_id, title: $title}
            as: loan
        mentions: [$title, $loan.due]
        example_reply: Thank you, "$title" is yours until $loan.due.

  renew_the_other:
    topology: lookup -> eligibility -> transition -> search -> transition
    for_each: >-
      SELECT member_id, email, l.title, b.title AS other, date(due, (2 + pages % 5) || ' days') AS other_due
      FROM loans l JOIN members USING (member_id), books b WHERE b.title NOT IN (SELECT title FROM loans)
    sample: 11
    setup: INSERT INTO loans VALUES ($other, $member_id, $other_due)
    prompt:
      - Hello, it's $email. I'm only halfway through "$title". Could you renew it?
      - Can I keep "$title" a bit longer? Please renew it. I'm $email.
    solution:
      - get_book: {title: $title}
      - renew: {title: $title}
        as: loan
    must_call: [get_book]
    mentions: [$title, $loan.due]
    example_reply: I have renewed "$title", and it is now due on $loan.due.
    then:
      - prompt:
          - Lovely. Could you do the same for the other one I've got out?
          - Thanks! I have one more at home, I forget what it's called. That one too, please.
        solution:
          - find_member: {email: $email}
          - list_loans: {member_id: $member_id}
          - get_book: {title: $other}
          - renew: {title: $other}
            as: second
        must_call: [get_book]
        mentions: [$other, $second.due]
        example_reply: I have renewed "$other" as well, and it is now due on $second.due.

  another_book_instead:
    topology: lookup -> relation_update -> delete -> relation_update
    for_each: >-
      WITH shelf AS (SELECT title, days FROM books WHERE title NOT IN (SELECT title FROM loans))
      SELECT member_id, email, a.title, b.title AS instead FROM members, shelf a JOIN shelf b ON a.days <> b.days
    sample: 9
    prompt:
      - Hi, I'm $email. I'll take "$title", please.
      - Could you put "$title" on my card? It's $email.
    solution:
      - find_member: {email: $email}
      - lend: {member_id: $member_id, title: $title}
        as: loan
    mentions: [$title, $loan.due]
    example_reply: Here you are, "$title" is due on $loan.due.
    then:
      - prompt:
          - Oh, hang on, I've read this one! Have it back, and I'll borrow "$instead" instead.
          - Sorry, I've changed my mind. Can I hand that back and take "$instead"?
        solution:
          - take_back: {title: $title}
          - lend: {member_id: $member_id, title: $instead}
            as: second
        mentions: [$instead, $second.due]
        example_reply: No trouble, I have checked that one in, and "$instead" is yours until $second.due.
