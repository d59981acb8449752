"""Collect fine-tuning data from a served model: the chats that beat their group, on tasks that it finds hard.

python examples/served_model.py http://localhost:8000/v1 MODEL chats.jsonl [PATH...]
"""

import argparse
import asyncio
import json
import os
from pathlib import Path

import envsched_gym as eg
from envsched_gym.integrations.rollout import ServedModel, play_groups


async def collect(registry: eg.Registry, model: ServedModel, out: Path, groups: int) -> None:
    scheduler = eg.Scheduler(registry)
    with out.open("x", encoding="utf-8") as file:
        async for group in play_groups(registry, model, scheduler, groups=groups, group_size=8):
            print(f"{group.task}: {[episode.reward for episode in group.episodes]}")
            for episode, advantage in zip(group.episodes, group.advantages, strict=True):
                if advantage > 0:
                    print(json.dumps({"messages": episode.messages, "tools": episode.tools}), file=file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("model")
    parser.add_argument("out", type=Path, help="a new JSON Lines file")
    parser.add_argument("paths", nargs="*", help="by default the bundled suite")
    parser.add_argument("--groups", type=int, default=64)
    options = parser.parse_args()
    served = ServedModel(options.base_url, options.model, os.environ.get("ENVSCHED_API_KEY"))
    asyncio.run(collect(eg.Registry.load(*options.paths), served, options.out, options.groups))
