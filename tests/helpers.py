import json
import sys
from typing import Any, NamedTuple

from envsched_gym.cli import main

SHOP = """\
name: shop
constants: {today: 2025-03-03}
state:
  orders:
    key: order_id
    fields:
      order_id: string
      status: {enum: [open, closed], default: open}
      total: number
      zip: string
      tags: {items: string, unordered: true, default: []}
      route: {items: string, default: []}
      meta: {type: object, default: {}}
      note: {type: string, optional: true, compare: nonempty}
    rows:
      - {order_id: W-101, total: 33, zip: 02134}
      - {order_id: W-202, total: 1000, zip: 10001}
  parcels:
    key: parcel_id
    fields: {parcel_id: {type: integer, generated: true}, order_id: {ref: orders}}
  labels:
    fields: {parcel_id: {ref: parcels}, text: string}
tools:
  get:
    params: {order_id: string}
    steps:
      - one: SELECT * FROM orders WHERE order_id = $order_id
        else: No order $order_id.
  by_zip:
    params: {zip: string, most: {type: integer, default: 5}}
    steps:
      - all: SELECT order_id, $most AS most FROM orders WHERE zip = $zip
  set:
    params:
      order_id: string
      status: {type: string, optional: true}
      total: {type: number, optional: true}
      tags: {type: array, optional: true}
      route: {type: array, optional: true}
      meta: {type: object, optional: true}
      note: {type: string, optional: true}
    steps:
      - run: >-
          UPDATE orders SET status = coalesce($status, status), total = coalesce($total, total),
            tags = coalesce($tags, tags), route = coalesce($route, route), meta = coalesce($meta, meta),
            note = coalesce($note, note) WHERE order_id = $order_id
        else: No such order.
  drop:
    params: {order_id: string}
    steps:
      - run: DELETE FROM orders WHERE order_id = $order_id
  pack:
    params: {order_id: string}
    steps:
      - one: INSERT INTO parcels (order_id) VALUES ($order_id) RETURNING parcel_id
  label:
    params: {parcel_id: integer, text: string}
    steps:
      - run: INSERT INTO labels VALUES ($parcel_id, $text)
  plus_week:
    params: {day: string}
    steps:
      - one: SELECT date($day, '7 days') AS day
"""
CLOSE = "solution: [{set: {order_id: W-101, status: closed}}]"


def shop(*lines, prompt="Do it to W-101."):
    """The shop with one task, `shop/t`, which has these lines."""
    return SHOP + "tasks:\n  t:\n" + "".join(f"    {line}\n" for line in (f"prompt: {prompt}", *lines))


def line_of(text, part):
    return next(number for number, line in enumerate(text.split("\n"), 1) if part in line)


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


class Played(NamedTuple):
    observation: str
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]

    @property
    def json(self):
        return json.loads(self.observation)


def play(registry, *actions, task=None):
    """The last step of an episode with these actions."""
    env = registry.make()
    env.reset(options={"task": (task or registry.tasks[0]).id})
    return [Played(*env.step(action)) for action in actions][-1]


def score(registry, *calls, reply="Done."):
    return play(registry, *calls, reply).reward


def run_command(capsys, monkeypatch, *words):
    """The exit status and the output."""
    monkeypatch.setattr(sys, "argv", ["envsched", *map(str, words)])
    try:
        main()
    except SystemExit as stop:
        output = capsys.readouterr().out
        return (1, stop.code) if isinstance(stop.code, str) else (stop.code, output)
