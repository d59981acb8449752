"""Arguments from each tool's own schema and from just outside it, played on to the verdict."""

import json
import random

import pytest

import envsched_gym as eg
from envsched_gym.bundled import ENVIRONMENTS
from tests.helpers import CLOSE, shop

EPISODES = 150
NUMBERS = [
    "0",
    "-1",
    "1e308",
    "1e999",
    "-0.0",
    "0.5",
    "9223372036854775807",
    "9223372036854775808",
    "9" * 20,
    "9" * 400,
]
TEXTS = [
    "",
    " ",
    "\0",
    "%",
    "now",
    "9999-99-99",
    "0000-01-01",
    "é" * 300,
    "[" * 300 + "]" * 300,
    '{"a":' * 300 + "1" + "}" * 300,
]
ODD = ["null", "true", "[]", "{}", "[null]", "[" * 63 + "]" * 63, "[" * 900 + "]" * 900, '"\\ud800"']


def draw(schema, seen, rng):
    """As JSON text, since a model's numbers need not fit any type."""
    kind = schema.get("type")
    if rng.random() < 0.1:
        return rng.choice([*ODD, *NUMBERS, *map(json.dumps, TEXTS + NUMBERS)])
    if "enum" in schema:
        return json.dumps(rng.choice(schema["enum"]))
    if kind == "object":
        properties = schema.get("properties") or {"a": {}}
        return "{" + ",".join(f'"{name}":{draw(inner, seen, rng)}' for name, inner in properties.items()) + "}"
    if kind == "array":
        return "[" + ",".join(draw(schema.get("items", {}), seen, rng) for _ in range(rng.randint(0, 3))) + "]"
    edges = list(map(json.dumps, TEXTS)) if kind == "string" else ["true", "false"] if kind == "boolean" else NUMBERS
    known = [json.dumps(each) for each in seen if isinstance(each, str) == (kind == "string")]
    return rng.choice(known if known and rng.random() < 0.6 else edges)


def play_wildly(environment, rng, episodes):
    tools = [tool["function"] for tool in environment.tools]
    for task in rng.choices(environment.tasks, k=episodes):
        seen = [value for call in task.solution for value in call["arguments"].values()]
        actions = list(task.solution)
        for tool in rng.choices(tools, k=3):
            wild = {"name": tool["name"], "arguments": draw(tool["parameters"], seen, rng)}
            actions.insert(rng.randint(0, len(actions)), wild)
        episode = environment.start(task)
        for action in actions:
            if not episode.done:
                json.loads(episode.step(action).observation)
        assert episode.done or 0 <= episode.finish(task.answer).reward <= 1
        assert json.dumps(episode.transcript.messages)


@pytest.mark.parametrize("name", sorted({path.stem for path in ENVIRONMENTS.glob("*.yaml")} - {"complaints"}))
def test_no_argument_stops_a_bundled_episode(name):
    play_wildly(eg.Registry.load(name).environments[name], random.Random(name), EPISODES)


def test_no_argument_stops_an_episode_with_nested_and_generated_fields(declare):
    tool = "  raw: {params: {text: string}, steps: [one: UPDATE orders SET meta = $text RETURNING *]}\n"
    registry = declare(shop(CLOSE).replace("tools:\n", "tools:\n" + tool))
    play_wildly(registry.environments["shop"], random.Random(0), 10 * EPISODES)
