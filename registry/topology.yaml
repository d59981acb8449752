# The stage words of a topology. They name no domain, so that tasks of unrelated environments can be compared.
# `kind` is what a solution must do to match the stage; `also` lists other spellings.
lookup: {kind: read, meaning: Fetch one record by a value that identifies it.}
search: {kind: read, meaning: List the records that meet a condition., also: [list, filter]}
join: {kind: read, meaning: Follow a reference from one record to another.}
selection: {kind: read, meaning: Choose among records by a rule such as the cheapest., also: [select]}
aggregate: {kind: read, meaning: Count or total several records., also: [aggregation]}
compare: {kind: read, meaning: Set two records or values against each other., also: [comparison]}
calculate: {kind: read, meaning: Work out a value that no record holds., also: [compute]}
validation: {kind: read, meaning: Read the state back after a change., also: [validate]}

eligibility: {kind: guard, meaning: Check that a rule allows the change.}
authorize: {kind: guard, meaning: Establish that the asker may act., also: [authorization]}
capacity: {kind: guard, meaning: Check that there is room or stock., also: [availability]}

create: {kind: write, meaning: Add a record., also: [insert]}
update: {kind: write, meaning: Change fields of a record.}
delete: {kind: write, meaning: Remove a record., also: [remove]}
transition: {kind: write, meaning: Move a record to its next status.}
relation_update: {kind: write, meaning: Link or unlink two records., also: [link]}
transfer: {kind: write, meaning: Move a quantity from one record to another.}
schedule: {kind: write, meaning: Give something a time or a slot.}
batch_update: {kind: write, meaning: Apply one change to each of several records.}

report: {kind: reply, meaning: Answer with a value.}
refusal: {kind: reply, meaning: Decline because a rule forbids the request., also: [refuse]}
other: {kind: any, meaning: None of the above.}
