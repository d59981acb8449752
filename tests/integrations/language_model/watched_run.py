"""Runs an example with the given options, then prints as JSON what its RL did.

python watched_run.py EXAMPLE [OPTION...]
"""

import importlib
import json
import sys

example = importlib.import_module(sys.argv.pop(1))
facts = {}


def watched(policy, registry, args):
    before = {name: weight.clone() for name, weight in policy.model.named_parameters()}
    scheduler = example.reinforce(policy, registry, args)
    after = dict(policy.model.named_parameters())
    facts["changed"] = [name for name, weight in after.items() if not weight.equal(before[name])]
    facts["finite"] = all(weight.isfinite().all() for weight in after.values())
    facts["groups"] = [rewards for task in scheduler.ids for rewards in scheduler.history(task)]
    return scheduler


example.main(watched, example.__doc__)
print(json.dumps(facts))
