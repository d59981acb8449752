"""Write τ²-bench's retail domain as an environment folder: python examples/tau2_retail/prepare.py DATA OUT"""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).parent
NEEDED = ("db.json", "tasks.json", "policy.md", "reference.jsonl")
BRIEF = ("known_info", "unknown_info", "reason_for_call", "task_instructions")
COMPOSED = ("expression", "summary")  # parameters that the agent words for itself
STAGES = {
    "find_user_id_by_email": "authorize",
    "find_user_id_by_name_zip": "authorize",
    "get_user_details": "lookup",
    "get_order_details": "lookup",
    "get_item_details": "lookup",
    "get_product_details": "selection",
    "list_all_product_types": "search",
    "calculate": "calculate",
    "modify_user_address": "update",
    "modify_pending_order_address": "update",
    "modify_pending_order_items": "update",
    "modify_pending_order_payment": "transfer",
    "cancel_pending_order": "transition",
    "exchange_delivered_order_items": "transition",
    "return_delivered_order_items": "transition",
    "transfer_to_human_agents": "refusal",
}


def prepare(data: Path, out: Path, flags: bool = True) -> None:
    """Without `flags`, upstream's failing calls and free tasks are left for `envsched check` to find."""
    references = {each["task"]: each for each in map(json.loads, (data / "reference.jsonl").read_bytes().splitlines())}
    tasks = {
        task["id"]: declare(task, references[task["id"]], flags)
        for task in json.loads((data / "tasks.json").read_bytes())
    }
    added = {"constants": {"policy": (data / "policy.md").read_text("utf-8").strip()}, "tasks": tasks}
    text = yaml.safe_dump(added, sort_keys=False, allow_unicode=True, width=120)

    out.mkdir(parents=True, exist_ok=True)
    (out / "env.yaml").write_text(f"{(HERE / 'retail.yaml').read_text('utf-8')}\n{text}", "utf-8")
    for table, rows in json.loads((data / "db.json").read_bytes()).items():
        (out / f"{table}.json").write_text(json.dumps(rows), "utf-8")
    for file in (HERE / "orders.py", HERE / "calculator.py", *data.glob("LICENSE")):
        shutil.copyfile(file, out / file.name)


def declare(task: dict[str, Any], reference: dict[str, Any], flags: bool) -> dict[str, Any]:
    """One upstream task in our format. `reference` is what upstream's tools did with its calls."""
    brief, criteria = task["user_scenario"]["instructions"], task["evaluation_criteria"]
    calls, mentions, failed = criteria["actions"], criteria["communicate_info"], reference["failed_calls"]
    stages = dict.fromkeys(STAGES[call["name"]] for index, call in enumerate(calls) if index not in failed)
    declared = {
        "prompt": "\n".join(brief[part] for part in BRIEF if (brief[part] or "").strip(". ")),
        "topology": " -> ".join(stages | ({"report": None} if mentions else {})) or "refusal",
        "solution": [{call["name"]: call["arguments"]} for call in calls],
        "mentions": mentions,
        "derived": [name for name in COMPOSED if any(name in call["arguments"] for call in calls)],
        "may_fail": flags and failed,
        "no_op": flags and not reference["changes"] and not mentions,
    }
    return {key: literal(value) for key, value in declared.items() if value}


def literal(value: Any) -> Any:
    """The value with its dollar signs doubled, so that none is read as a `$name`."""
    return json.loads(json.dumps(value).replace("$", "$$"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with {', '.join(NEEDED)}")
    parser.add_argument("out", type=Path, help="the folder to write")
    parser.add_argument("--no-flags", action="store_true", help="leave out may_fail and no_op")
    arguments = parser.parse_args()
    if missing := [name for name in NEEDED if not (arguments.data / name).is_file()]:
        parser.error(f"{arguments.data} lacks {', '.join(missing)}.")
    prepare(arguments.data, arguments.out, flags=not arguments.no_flags)
    print(f"Wrote {arguments.out}. Try: envsched play retail/0 {arguments.out}")
