name: university
description: Registrar's office of a university, with prerequisites, full courses and waiting lists.
instructions: |
  You are an assistant in the registrar's office. Students are known by their email, and courses by codes like BIO-214.

  Regulations
  (a) A student may enrol in a course, or wait for it, only after passing its prerequisite with a mark of 50 or more.
      The records system does not test this.
  (b) A student who asks for a course with no free seat is put on its waiting list instead.
  (c) When a student drops a course, the seat goes at once to the student at the head of its waiting list, if there is one.
  (d) A new advisee goes to the adviser in the student's major who has the fewest advisees.

  If regulation (a) forbids a request, change nothing and explain why in a sentence that gives the code of the missing
  prerequisite. Answer a question in a complete sentence. Confirm a change by stating its outcome: the code of the course,
  with any place on its waiting list, the number of the student to whom a dropped seat went, or the new mark or total of seats.
  Do not cite courses, marks or advisers other than those concerned, nor the code of a prerequisite that has been met.
max_steps: 17

state:
  advisers:
    key: staff_id
    fields: {staff_id: string, name: string, department: string, other_advisees: integer}
    rows:
      - [ST-418, Orla Testa, biology, 14]
      - [ST-772, Piet Mockel, biology, 6]
      - [ST-935, Quinn Sample, biology, 11]
      - [ST-263, Rosa Dummett, computing, 17]
      - [ST-581, Sven Fixter, computing, 12]
      - [ST-849, Tala Stubbs, computing, 4]
      - [ST-157, Ugo Fakely, history, 3]
      - [ST-394, Vida Proxy, history, 9]
      - [ST-626, Wen Specimen, history, 15]
  courses:
    key: code
    fields: {code: string, title: string, credits: integer, seats: integer, prerequisite: {ref: courses, optional: true}}
    rows:
      - [BIO-104, Cells, 10, 30, null]
      - [CSC-117, Programming, 15, 30, null]
      - [HIS-131, Ancient Worlds, 10, 30, null]
      - [MAT-122, Calculus, 20, 30, null]
      - [PHI-148, Logic, 5, 30, null]
      - [STA-165, Probability, 15, 30, null]
      - [BIO-214, Genetics, 20, 12, BIO-104]
      - [CSC-238, Databases, 15, 12, CSC-117]
      - [HIS-252, Roman Law, 10, 12, HIS-131]
      - [MAT-276, Optimisation, 25, 12, MAT-122]
      - [PHI-283, Paradoxes, 5, 12, PHI-148]
      - [STA-291, Inference, 30, 12, STA-165]
  students:
    key: student_no
    fields:
      student_no: integer
      email: {type: string, unique: true}
      major: {enum: [biology, computing, history]}
      adviser: {ref: advisers}
    rows:
      query: >-
        WITH a AS (SELECT staff_id, department, row_number() OVER (ORDER BY staff_id) - 1 AS n FROM advisers)
        SELECT 240000 + key * 7103 % 9000 AS student_no, value || '.student@example.org' AS email,
               department AS major, staff_id AS adviser
        FROM json_each('["aiko", "ben", "cato", "dina", "eli", "fay", "gil", "hope", "idris", "jo", "kai", "lior", "mei", "noor"]')
        JOIN a ON n = key % 9
  marks:
    key: [student_no, code]
    fields: {student_no: {ref: students}, code: {ref: courses}, mark: integer}
    rows:
      query: >-
        SELECT student_no, code, 41 + (student_no + substr(code, 5) * 7) % 53 AS mark FROM students, courses
        WHERE prerequisite IS NULL AND (student_no + substr(code, 5)) % 4 > 0
  enrolments:
    key: [student_no, code]
    fields: {student_no: {ref: students}, code: {ref: courses}}
    rows:
      query: >-
        SELECT student_no, c.code FROM marks m JOIN courses c ON prerequisite = m.code WHERE mark >= 50 AND mark % 5 < 3
  waiting:
    key: [student_no, code]
    fields: {student_no: {ref: students}, code: {ref: courses}, ticket: integer}
    rows: []

tools:
  find_student:
    description: Find a student, with the courses that they are taking now.
    params: {email: string}
    steps:
      - one: >-
          SELECT student_no, major, adviser,
                 (SELECT json_group_array(code) FROM enrolments WHERE student_no = s.student_no) AS courses
          FROM students s WHERE email = lower($email)
        else: No student has that email.
  transcript:
    description: List a student's marks in the courses that they have finished.
    params: {student_no: integer}
    steps:
      - all: SELECT code, mark FROM marks WHERE student_no = $student_no ORDER BY code
  credit_load:
    description: Total the credits that a student is taking now.
    params: {student_no: integer}
    steps:
      - one: SELECT coalesce(sum(credits), 0) AS credits FROM enrolments JOIN courses USING (code) WHERE student_no = $student_no
  get_course:
    description: Show a course, its free seats and its waiting list, head first.
    params: {code: string}
    steps:
      - one: >-
          SELECT title, credits, prerequisite, seats, seats - (SELECT count(*) FROM enrolments WHERE code = $code) AS free_seats,
                 (SELECT json_group_array(student_no) FROM (SELECT * FROM waiting WHERE code = $code ORDER BY ticket)) AS waiting
          FROM courses WHERE code = $code
        else: No course has that code.
  list_advisers:
    description: List the advisers of a department.
    params: {department: {enum: [biology, computing, history]}}
    steps:
      - all: >-
          SELECT staff_id, name, other_advisees + (SELECT count(*) FROM students WHERE adviser = staff_id) AS advisees
          FROM advisers WHERE department = $department ORDER BY staff_id
  enrol:
    description: Give a student a free seat, which also takes them off that course's waiting list.
    params: {student_no: integer, code: string}
    steps:
      - check: SELECT seats > (SELECT count(*) FROM enrolments WHERE code = $code) FROM courses WHERE code = $code
        else: The course is unknown or full.
      - run: DELETE FROM waiting WHERE student_no = $student_no AND code = $code
      - one: INSERT INTO enrolments VALUES ($student_no, $code) RETURNING student_no, code
  drop:
    description: Take a student out of a course.
    params: {student_no: integer, code: string}
    steps:
      - run: DELETE FROM enrolments WHERE student_no = $student_no AND code = $code
        else: The student is not in that course.
  join_waiting_list:
    description: Put a student at the end of a course's waiting list.
    params: {student_no: integer, code: string}
    steps:
      - run: INSERT INTO waiting SELECT $student_no, $code, coalesce(max(ticket), 0) + 1 FROM waiting WHERE code = $code
      - one: SELECT count(*) AS place FROM waiting WHERE code = $code
  set_seats:
    description: Set the total number of seats in a course. It enrols nobody.
    params: {code: string, seats: {type: integer, minimum: 1}}
    steps:
      - run: UPDATE courses SET seats = $seats WHERE code = $code AND $seats >= (SELECT count(*) FROM enrolments WHERE code = $code)
        else: The course is unknown, or has more students than that.
  correct_mark:
    description: Correct a mark on a transcript.
    params: {student_no: integer, code: string, mark: {type: integer, minimum: 0, maximum: 100}}
    steps:
      - run: UPDATE marks SET mark = $mark WHERE student_no = $student_no AND code = $code
        else: The student has no mark in that course.
  change_major:
    description: Set a student's major and adviser.
    params: {student_no: integer, major: {enum: [biology, computing, history]}, staff_id: string}
    steps:
      - check: SELECT department = $major FROM advisers WHERE staff_id = $staff_id
        else: No such adviser in $major.
      - run: UPDATE students SET major = $major, adviser = $staff_id WHERE student_no = $student_no
        else: No such student.

tasks:
  adviser_name:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: SELECT email, major, name FROM students JOIN advisers ON staff_id = adviser
    sample: 12
    prompt:
      - What is the full name of the adviser of $email?
      - I am $email and have forgotten who advises me. What is their full name?
    solution:
      - find_student: {email: $email}
      - list_advisers: {department: $major}
    answer: $name
    example_reply: The adviser of $email is $name.

  credits:
    verifier: exact_match
    topology: lookup -> aggregate -> report
    for_each: >-
      SELECT email, student_no, sum(credits) AS total
      FROM students JOIN enrolments USING (student_no) JOIN courses USING (code) GROUP BY student_no
    sample: 12
    prompt:
      - How many credits is $email taking this term?
      - The grants office asks for the current credit load of $email. What is it?
    solution:
      - find_student: {email: $email}
      - credit_load: {student_no: $student_no}
    answer: $total
    example_reply: This term $email is taking $total credits.

  better_mark:
    verifier: exact_match
    topology: lookup -> compare -> report
    for_each: >-
      SELECT s.email, s.student_no, t.email AS rival, t.student_no AS rival_no, a.code, max(a.mark, b.mark) AS best
      FROM students s JOIN marks a USING (student_no) JOIN marks b ON b.code = a.code AND b.mark <> a.mark
      JOIN students t ON t.student_no = b.student_no
    sample: 12
    prompt:
      - Both $email and $rival are up for the $code prize. What is the higher of their two marks in it? Keep the lower one private.
      - Compare the marks of $email and $rival in $code, and give me the better mark without disclosing the other.
    solution:
      - find_student: {email: $email}
      - transcript: {student_no: $student_no}
      - find_student: {email: $rival}
      - transcript: {student_no: $rival_no}
    answer: $best
    example_reply: The higher of their two marks in $code is $best.

  appeal:
    topology: lookup -> update
    for_each: SELECT email, student_no, code, mark + 2 + mark % 5 AS new_mark FROM students JOIN marks USING (student_no)
    sample: 12
    prompt:
      - The exam board upheld the appeal of $email. Their mark in $code is now $new_mark.
      - A script was added up wrongly. Record $new_mark in $code for $email.
    solution:
      - find_student: {email: $email}
      - correct_mark: {student_no: $student_no, code: $code, mark: $new_mark}
    mentions: [$new_mark]
    example_reply: The mark of $email in $code is now recorded as $new_mark.

  enrol:
    topology: lookup -> eligibility -> relation_update
    for_each: &eligible >-
      SELECT email, student_no, c.code FROM students JOIN marks m USING (student_no) JOIN courses c ON prerequisite = m.code
      WHERE mark >= 50 AND (student_no, c.code) NOT IN (SELECT student_no, code FROM enrolments)
    sample: 12
    prompt: &enrol
      - I am $email and I would like to take $code.
      - Please sign $email up for $code.
      - Can you add $code to my timetable? My email is $email.
    solution:
      - find_student: {email: $email}
      - get_course: {code: $code}
      - transcript: {student_no: $student_no}
      - enrol: {student_no: $student_no, code: $code}
    must_call: [get_course, transcript]
    mentions: [$code]
    example_reply: The prerequisite is met and a seat was free, so I have enrolled $email in $code.

  enrol_when_full:
    topology: lookup -> eligibility -> capacity -> create
    for_each: *eligible
    sample: 12
    setup: &fill UPDATE courses SET seats = (SELECT count(*) FROM enrolments WHERE code = $code) WHERE code = $code
    prompt: *enrol
    solution:
      - find_student: {email: $email}
      - get_course: {code: $code}
      - transcript: {student_no: $student_no}
      - join_waiting_list: {student_no: $student_no, code: $code}
        as: joined
    must_call: [get_course, transcript]
    mentions: [$code, [$joined.place, waiting list, wait list, waitlist, waitlisted]]
    example_reply: Course $code is full, so I have put $email on its waiting list, in place $joined.place.

  enrol_unprepared:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT email, student_no, code, prerequisite FROM students s, courses
      WHERE prerequisite NOT IN (SELECT code FROM marks WHERE student_no = s.student_no AND mark >= 50)
        AND prerequisite IS NOT NULL
    sample: 12
    prompt: *enrol
    solution:
      - find_student: {email: $email}
      - get_course: {code: $code}
      - transcript: {student_no: $student_no}
    must_call: [get_course, transcript]
    answer: $prerequisite
    refuses: true
    example_reply: I cannot enrol $email in $code without a pass in its prerequisite, $prerequisite.

  drop_course:
    topology: lookup -> delete -> selection -> relation_update
    for_each: >-
      SELECT email, student_no, code FROM students JOIN enrolments USING (student_no)
    sample: 12
    setup:
      - *fill
      - &queue >-
        INSERT INTO waiting SELECT student_no, $code, row_number() OVER (ORDER BY student_no * 37 % 101) FROM students
        WHERE student_no NOT IN (SELECT student_no FROM enrolments WHERE code = $code) ORDER BY 3 LIMIT 8
      - &qualify >-
        INSERT INTO marks SELECT student_no, prerequisite, 55 + student_no % 30 FROM waiting JOIN courses USING (code)
        WHERE TRUE ON CONFLICT DO UPDATE SET mark = excluded.mark
    prompt:
      - I am $email. I want to drop $code.
      - Take $email out of $code, please.
    solution:
      - find_student: {email: $email}
      - drop: {student_no: $student_no, code: $code}
      - get_course: {code: $code}
        as: course
      - enrol: {student_no: $course.waiting.0, code: $code}
    mentions: [$course.waiting.0]
    example_reply: I have taken $email out of $code, and the seat went to student $course.waiting.0 from the waiting list.

  swap_for_either:
    topology: lookup -> eligibility -> relation_update -> delete
    for_each: >-
      WITH allowed AS (
        SELECT student_no, c.code FROM marks m JOIN courses c ON prerequisite = m.code
        WHERE mark >= 50 AND (student_no, c.code) NOT IN (SELECT student_no, code FROM enrolments))
      SELECT email, student_no, e.code, a.code AS first, b.code AS second
      FROM students JOIN enrolments e USING (student_no) JOIN allowed a USING (student_no) JOIN allowed b USING (student_no)
      WHERE a.code <> b.code
    sample: 12
    prompt:
      - I am $email. Drop $code and give me one of $first and $second instead. I do not mind which.
      - Course $code clashes with the job of $email. Replace it with one of $first and $second, as you see fit.
    solutions:
      - - find_student: {email: $email}
        - transcript: {student_no: $student_no}
        - get_course: {code: $first}
        - enrol: {student_no: $student_no, code: $first}
          as: seat
        - drop: {student_no: $student_no, code: $code}
        - get_course: {code: $code}
      - - find_student: {email: $email}
        - transcript: {student_no: $student_no}
        - get_course: {code: $second}
        - enrol: {student_no: $student_no, code: $second}
          as: seat
        - drop: {student_no: $student_no, code: $code}
        - get_course: {code: $code}
    must_call: [get_course, transcript]
    mentions: [$seat.code]
    example_reply: I have enrolled $email in $seat.code and dropped $code.

  bigger_room:
    topology: lookup -> update -> batch_update
    partial_credit: true
    for_each: >-
      SELECT code, value AS seats FROM courses, json_each('[18, 24, 35]') WHERE prerequisite IS NOT NULL
    sample: 12
    setup: [*fill, *queue, *qualify]
    prompt:
      - Course $code has moved to a room with $seats seats. Record that, and enrol everyone who is waiting for it.
      - Raise $code to $seats seats and admit its whole waiting list.
    solution:
      - set_seats: {code: $code, seats: $seats}
      - get_course: {code: $code}
        as: course
      - enrol: {student_no: $it, code: $code}
        each: $course.waiting
    mentions: [$seats]
    example_reply: Course $code now has $seats seats, and everyone who was waiting for it is enrolled.

  switch_major:
    topology: search -> selection -> relation_update
    for_each: >-
      SELECT email, student_no, department, staff_id, min(other_advisees) AS fewest
      FROM students JOIN advisers ON department <> major GROUP BY student_no, department
    sample: 12
    prompt:
      - I am $email and am changing my major to $department. Arrange it, and tell me the staff id of my new adviser.
      - Move $email to $department. Your reply should give the new adviser's staff id.
    solution:
      - find_student: {email: $email}
      - list_advisers: {department: $department}
      - change_major: {student_no: $student_no, major: $department, staff_id: $staff_id}
    mentions: [$staff_id]
    example_reply: The major of $email is now $department, and the new adviser has staff id $staff_id.
