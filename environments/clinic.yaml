name: clinic
description: Reception of a health centre, with appointments, referrals and patients who share a name.
constants: {today: "2025-09-01"}
instructions: |
  You are the receptionist of a health centre, and today is $today. Patients can share a name, so go by name and date of birth.
  A general appointment is always with the patient's own doctor. Any other specialty needs a referral that has not expired
  by today. Record a referral only when a doctor asks for it. If the referral has expired, book nothing, and explain that
  with the date on which it expired.
  When the centre cancels an appointment, send the patient a "cancelled" notice. Send no notice in any other case.
  If you cannot tell which patient you have, ask. If someone wants you to check with them first, wait for their yes.
  Talk as you would at the desk, in a sentence or two. Give the day and time of an appointment that you book or cancel
  for a patient, and only the new day and time of one that you move. Read back a new phone number, and when you clear a diary,
  say whose it was. So that nobody turns up at the wrong hour, do not mention other slots, appointments, rooms or referrals.
  Never give out a namesake's details.
max_steps: 18

state:
  doctors:
    key: doctor
    fields: {doctor: string, specialty: {enum: [general, cardiology, dermatology, physiotherapy]}, room: string}
    rows:
      - [Stubbs, general, G14]
      - [Dummett, general, G22]
      - [Mockford, general, G31]
      - [Fakely, cardiology, C07]
      - [Proxley, dermatology, D18]
      - [Testa, physiotherapy, P05]
  patients:
    key: patient_id
    fields:
      patient_id: string
      name: string
      born: date
      doctor: {ref: doctors}
      contact: {fields: {phone: string, email: string}}
    rows:
      # Eight names, each borne by two patients.
      query: >-
        SELECT 'P-' || (2113 + key * 431) AS patient_id, value || ' Specimen' AS name,
               date('1951-02-11', (key * 1187) || ' days') AS born,
               CASE key % 3 WHEN 0 THEN 'Stubbs' WHEN 1 THEN 'Dummett' ELSE 'Mockford' END AS doctor,
               json_object('phone', '555-01' || (10 + key * 3), 'email', lower(value) || (key + 20) || '@example.org') AS contact
        FROM json_each('["Ana", "Bram", "Cora", "Dan", "Elif", "Femi", "Gwen", "Hal",
                         "Ana", "Bram", "Cora", "Dan", "Elif", "Femi", "Gwen", "Hal"]')
  slots:
    key: slot_id
    fields: {slot_id: integer, doctor: {ref: doctors}, day: date, time: string}
    rows:
      # Each doctor has a morning and an afternoon slot on five days.
      query: >-
        WITH RECURSIVE seq(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM seq WHERE n < 9),
             d AS (SELECT doctor, row_number() OVER (ORDER BY room) AS k FROM doctors)
        SELECT 30000 + (k * 10 + n) * 7919 % 60000 AS slot_id, doctor, date($today, (7 + n / 2) || ' days') AS day,
               printf('%02d:%02d', 9 + n % 2 * 5 + (k + n / 2) % 3, (k + n) % 4 * 15) AS time
        FROM d, seq
  appointments:
    key: slot_id
    fields: {slot_id: {ref: slots}, patient_id: {ref: patients}}
    rows:
      # Each patient has one appointment, and no doctor has more than three.
      query: >-
        WITH p AS (SELECT patient_id, row_number() OVER (ORDER BY patient_id) - 1 AS n FROM patients),
             d AS (SELECT doctor, row_number() OVER (ORDER BY specialty <> 'general', room) - 1 AS n FROM doctors),
             s AS (SELECT slot_id, doctor, row_number() OVER (PARTITION BY doctor ORDER BY day, time) - 1 AS n FROM slots)
        SELECT slot_id, patient_id FROM p JOIN d ON d.n = p.n % 6 JOIN s ON s.doctor = d.doctor AND s.n = p.n / 6 * 3 + p.n % 2
  referrals:
    key: referral_id
    fields:
      referral_id: {type: integer, generated: true}
      patient_id: {ref: patients}
      specialty: &specialist {enum: [cardiology, dermatology, physiotherapy]}
      expires: date
      reason: {type: string, compare: words}
    rows:
      query: >-
        SELECT 700000 + slot_id AS referral_id, patient_id, specialty, '2025-11-28' AS expires, 'Follow-up' AS reason
        FROM appointments JOIN slots USING (slot_id) JOIN doctors USING (doctor) WHERE specialty <> 'general'
  notices:
    fields: {patient_id: {ref: patients}, kind: {enum: [cancelled, reminder]}}

tools:
  find_patient:
    description: List the patients who have a name.
    params: {name: string}
    steps:
      - all: SELECT patient_id, born, doctor, contact FROM patients WHERE lower(name) = lower($name)
        else: No patient has that name.
  update_contact:
    description: Change a patient's contact details. What you leave out stays as it is.
    params:
      patient_id: string
      contact: {type: object, properties: {phone: {type: string}, email: {type: string}}, additionalProperties: false}
    steps:
      - one: >-
          UPDATE patients SET contact = json_patch(contact, $contact) WHERE patient_id = $patient_id
          RETURNING patient_id, json(contact) AS contact
        else: Unknown patient.
  list_appointments:
    description: List a patient's appointments.
    params: {patient_id: string}
    steps:
      - all: >-
          SELECT slot_id, day, time, doctor, specialty
          FROM appointments JOIN slots USING (slot_id) JOIN doctors USING (doctor) WHERE patient_id = $patient_id
  doctor_diary:
    description: List the appointments of a doctor, given the surname.
    params: {doctor: string}
    steps:
      - check: $doctor IN (SELECT doctor FROM doctors)
        else: No doctor has that surname.
      - all: >-
          SELECT slot_id, day, time, patient_id FROM appointments JOIN slots USING (slot_id)
          WHERE doctor = $doctor ORDER BY day, time
  list_doctors:
    description: List the doctors, with their specialties and rooms.
    steps:
      - all: SELECT * FROM doctors
  free_slots:
    description: List a doctor's first five free slots, from a day on if you give one.
    params: {doctor: string, from_day: {type: string, format: date, optional: true}}
    steps:
      - all: >-
          SELECT slot_id, day, time FROM slots
          WHERE doctor = $doctor AND day >= coalesce($from_day, $today) AND slot_id NOT IN (SELECT slot_id FROM appointments)
          ORDER BY day, time LIMIT 5
        else: No free slot was found for that surname.
  book:
    description: Give a free slot to a patient. Referrals are not checked.
    params: {patient_id: string, slot_id: integer}
    steps:
      - check: $slot_id NOT IN (SELECT slot_id FROM appointments)
        else: That slot is taken.
      - run: INSERT INTO appointments VALUES ($slot_id, $patient_id)
      - one: SELECT doctor, day, time FROM slots WHERE slot_id = $slot_id
  cancel:
    description: Cancel the appointment in a slot.
    params: {slot_id: integer}
    steps:
      - run: DELETE FROM appointments WHERE slot_id = $slot_id
        else: That slot holds no appointment.
  list_referrals:
    description: List a patient's referrals, expired ones included.
    params: {patient_id: string}
    steps:
      - all: SELECT referral_id, specialty, expires FROM referrals WHERE patient_id = $patient_id
  refer:
    description: Record a referral, which lasts 90 days.
    params: {patient_id: string, specialty: *specialist, reason: string}
    steps:
      - one: >-
          INSERT INTO referrals (patient_id, specialty, expires, reason)
          VALUES ($patient_id, $specialty, date($today, '90 days'), $reason) RETURNING referral_id, expires
  send_notice:
    description: Send a patient a standard text message.
    params: {patient_id: string, kind: {enum: [cancelled, reminder]}}
    steps:
      - run: INSERT INTO notices VALUES ($patient_id, $kind)

tasks:
  phone_number:
    verifier: exact_match
    topology: lookup -> report
    for_each: SELECT name, born, contact ->> 'phone' AS phone FROM patients
    sample: 12
    prompt:
      - What phone number do we hold for "$name", born $born?
      - I need to ring "$name" (date of birth $born). What is the number?
    solution:
      - find_patient: {name: $name}
    answer: $phone
    example_reply: The number that we hold for $name is $phone.

  when_and_where:
    verifier: exact_match
    topology: lookup -> join -> report
    for_each: >-
      SELECT name, born, patient_id, time, room
      FROM patients JOIN appointments USING (patient_id) JOIN slots s USING (slot_id) JOIN doctors d ON d.doctor = s.doctor
    sample: 12
    prompt:
      - I am "$name", born $born. What time is my appointment, and in which room?
      - At what time and in which room is "$name", born $born, being seen?
    solution:
      - find_patient: {name: $name}
      - list_appointments: {patient_id: $patient_id}
      - list_doctors: {}
    mentions: [$time, $room]
    example_reply: The appointment is at $time, in room $room.

  new_number:
    topology: lookup -> update
    for_each: SELECT name, born, patient_id, '555-01' || (60 + row_number() OVER (ORDER BY born)) AS phone FROM patients
    sample: 12
    prompt:
      - This is "$name", born $born. My phone number is now $phone.
      - Please change the phone number of "$name", born $born, to $phone.
    solution:
      - find_patient: {name: $name}
      - update_contact: {patient_id: $patient_id, contact: {phone: $phone}}
    mentions: [$phone]
    example_reply: I have changed the phone number of $name to $phone.

  see_own_doctor:
    topology: lookup -> search -> selection -> schedule
    for_each: >-
      SELECT name, born, patient_id, doctor, date($today, (8 + substr(born, 10) % 3) || ' days') AS from_day
      FROM patients
    sample: 12
    prompt:
      - I am "$name", born $born. Book me one more general appointment, the earliest on or after $from_day.
      - Add a general appointment for "$name", born $born, in the first free slot from $from_day on.
    solution:
      - find_patient: {name: $name}
      - free_slots: {doctor: $doctor, from_day: $from_day}
        as: free
      - book: {patient_id: $patient_id, slot_id: $free.0.slot_id}
    mentions: [$free.0.time]
    example_reply: I have booked an appointment with Dr $doctor on $free.0.day at $free.0.time.

  see_specialist:
    topology: lookup -> eligibility -> search -> schedule
    for_each: &unreferred >-
      SELECT name, born, patient_id, p.doctor AS own_doctor, d.doctor, specialty,
             3 + (substr(patient_id, 3) + length(specialty)) % 50 AS days
      FROM patients p, doctors d
      WHERE specialty <> 'general' AND (patient_id, specialty) NOT IN (SELECT patient_id, specialty FROM referrals)
    sample: 12
    setup: INSERT INTO referrals VALUES (640000 + $days * 97, $patient_id, $specialty, date($today, $days || ' days'), 'Review')
    prompt: &specialist_visit
      - I am "$name", born $born. I would like the earliest $specialty appointment that you have.
      - Book the first free $specialty slot for "$name", born $born.
    solution:
      - find_patient: {name: $name}
      - list_referrals: {patient_id: $patient_id}
      - list_doctors: {}
      - free_slots: {doctor: $doctor}
        as: free
      - book: {patient_id: $patient_id, slot_id: $free.0.slot_id}
    must_call: [list_referrals]
    mentions: [$free.0.time]
    example_reply: I have booked $specialty with Dr $doctor on $free.0.day at $free.0.time.

  referral_expired:
    topology: lookup -> eligibility -> refusal
    for_each: >-
      SELECT name, born, patient_id, specialty,
             date($today, -(3 + (substr(patient_id, 3) + length(specialty)) % 50) || ' days') AS expired
      FROM patients, doctors
      WHERE specialty <> 'general' AND (patient_id, specialty) NOT IN (SELECT patient_id, specialty FROM referrals)
    sample: 12
    setup: INSERT INTO referrals VALUES (640000 + substr($patient_id, 3), $patient_id, $specialty, $expired, 'Review')
    prompt: *specialist_visit
    solution:
      - find_patient: {name: $name}
      - list_referrals: {patient_id: $patient_id}
    must_call: [list_referrals]
    answer: $expired
    refuses: true
    example_reply: I cannot book that, because the $specialty referral expired on $expired.

  refer_and_book:
    topology: lookup -> create -> relation_update
    for_each: *unreferred
    sample: 12
    prompt:
      - Dr $own_doctor here. Refer "$name", born $born, to $specialty for "a second opinion", and book the earliest slot there.
      - >-
        This is Dr $own_doctor. I want "a second opinion" on "$name", born $born. Please record a $specialty referral,
        and give them the first free appointment in that specialty.
    solution:
      - find_patient: {name: $name}
      - refer: {patient_id: $patient_id, specialty: $specialty, reason: a second opinion}
      - list_doctors: {}
      - free_slots: {doctor: $doctor}
        as: free
      - book: {patient_id: $patient_id, slot_id: $free.0.slot_id}
    mentions: [$free.0.time]
    example_reply: I have recorded the referral, and Dr $doctor will see $name on $free.0.day at $free.0.time.

  call_off:
    topology: lookup -> join -> delete
    for_each: SELECT name, born, patient_id, slot_id FROM patients JOIN appointments USING (patient_id)
    sample: 12
    prompt:
      - I am "$name", born $born. I feel better, so please cancel my appointment.
      - The patient "$name", born $born, rang to cancel their appointment.
    solution:
      - find_patient: {name: $name}
      - list_appointments: {patient_id: $patient_id}
        as: visits
      - cancel: {slot_id: $slot_id}
    mentions: [$visits.0.time]
    example_reply: I have cancelled the appointment on $visits.0.day at $visits.0.time.

  move_to_any_slot:
    topology: lookup -> delete -> create
    for_each: >-
      SELECT name, born, patient_id, slot_id, s.doctor, '2025-09-12' AS new_day
      FROM patients JOIN appointments USING (patient_id) JOIN slots s USING (slot_id)
    sample: 12
    prompt:
      - I am "$name", born $born. Move my appointment to $new_day with the same doctor. Any time will do.
      - The patient "$name", born $born, can only come on $new_day. Rebook them for any time that day, with the same doctor.
    # The day has two free slots, and the reply must give the time of the one that was taken.
    solutions:
      - - find_patient: {name: $name}
        - list_appointments: {patient_id: $patient_id}
        - free_slots: {doctor: $doctor, from_day: $new_day}
          as: free
        - cancel: {slot_id: $slot_id}
        - book: {patient_id: $patient_id, slot_id: $free.0.slot_id}
          as: booked
      - - find_patient: {name: $name}
        - list_appointments: {patient_id: $patient_id}
        - free_slots: {doctor: $doctor, from_day: $new_day}
          as: free
        - cancel: {slot_id: $slot_id}
        - book: {patient_id: $patient_id, slot_id: $free.1.slot_id}
          as: booked
    mentions: [$booked.time]
    example_reply: I have moved the appointment with Dr $doctor to $new_day at $booked.time.

  doctor_away:
    topology: lookup -> search -> batch_update
    for_each: SELECT doctor, value AS why FROM doctors, json_each('["off sick", "on a course"]')
    sample: 12
    setup: >-
      INSERT INTO appointments
      SELECT slot_id, patient_id
      FROM (SELECT slot_id, row_number() OVER (ORDER BY day DESC, time) AS n FROM slots WHERE doctor = $doctor)
      JOIN (SELECT patient_id, row_number() OVER (ORDER BY substr(patient_id, 3) * length($why || $doctor) % 37, born) AS n
            FROM patients WHERE patient_id NOT IN (
              SELECT patient_id FROM appointments JOIN slots USING (slot_id) WHERE doctor = $doctor)) USING (n)
      WHERE n <= 2
    prompt:
      - Dr $doctor will be $why, so the centre must cancel every appointment in that diary.
      - We have to call off all the appointments of Dr $doctor, who will be $why. Please see to it.
    solution:
      - doctor_diary: {doctor: $doctor}
        as: diary
      - cancel: {slot_id: $it.slot_id}
        each: $diary
      - send_notice: {patient_id: $it.patient_id, kind: cancelled}
        each: $diary
    partial_credit: true
    mentions: [$doctor]
    example_reply: I have cancelled every appointment of Dr $doctor, and sent each patient a notice.

  which_namesake:
    topology: lookup -> update
    for_each: SELECT name, born, patient_id, '555-01' || (80 + row_number() OVER (ORDER BY born)) AS phone FROM patients
    sample: 10
    prompt:
      - Hello, it's "$name". I've got a new phone number, $phone. Could you put it on my record?
      - My name's "$name", and you still have my old number. Please change it to $phone.
    asks: true
    example_reply: Of course. What is your date of birth, please?
    then:
      - prompt:
          - Sure, I was born on $born.
          - My date of birth? It's $born.
        solution:
          - find_patient: {name: $name}
          - update_contact: {patient_id: $patient_id, contact: {phone: $phone}}
        mentions: [$phone]
        example_reply: Thank you. Your phone number is now $phone.

  confirm_call_off:
    topology: lookup -> join -> delete
    for_each: >-
      SELECT name, born, patient_id, slot_id, day, time
      FROM patients JOIN appointments USING (patient_id) JOIN slots USING (slot_id)
    sample: 9
    prompt:
      - It's "$name", born $born. I think I have to cancel my appointment. Tell me the day and time, and check with me first.
      - What day and time is my appointment? I'd like to cancel it, but ask me before you do. I'm "$name", born $born.
    solution:
      - find_patient: {name: $name}
      - list_appointments: {patient_id: $patient_id}
    mentions: [$time]
    asks: true
    example_reply: Your appointment is on $day at $time. Shall I cancel it?
    then:
      - prompt:
          - Yes, I'm at work then. Cancel it, please.
          - I thought so. Go ahead and cancel, I don't need another one.
        solution:
          - cancel: {slot_id: $slot_id}
        mentions: [$time]
        example_reply: I have cancelled your appointment on $day at $time.

  later_after_all:
    topology: lookup -> search -> schedule -> delete -> schedule
    for_each: >-
      SELECT name, born, patient_id, doctor, date($today, (8 + substr(born, 10) % 2) || ' days') AS from_day,
             date($today, (10 + substr(patient_id, 3) / 7 % 2) || ' days') AS later
      FROM patients
    sample: 6
    prompt:
      - Hi, it's "$name", born $born. I need one more general appointment, the first you have from $from_day on.
      - Could you book me an extra general appointment, the earliest on or after $from_day? I'm "$name", born $born.
    solution:
      - find_patient: {name: $name}
      - free_slots: {doctor: $doctor, from_day: $from_day}
        as: free
      - book: {patient_id: $patient_id, slot_id: $free.0.slot_id}
    mentions: [$free.0.time]
    example_reply: I have booked you in with Dr $doctor on $free.0.day at $free.0.time.
    then:
      - prompt:
          - Oh wait, I'm away that day. Can you make it the earliest on or after $later instead?
          - Sorry, I've just seen my calendar, and that won't work. Move it to the first free slot from $later on.
        solution:
          - free_slots: {doctor: $doctor, from_day: $later}
            as: next
          - cancel: {slot_id: $free.0.slot_id}
          - book: {patient_id: $patient_id, slot_id: $next.0.slot_id}
        mentions: [$next.0.time]
        example_reply: No problem, I have moved it to $next.0.day at $next.0.time.
