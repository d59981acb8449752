"""A task with a simulated user, and a user who follows a script."""

from tests.helpers import CLOSE, SHOP, call

SECRET = "You are secretly impatient."
CLOSING = call("set", order_id="W-101", status="closed")


def briefed(*lines):
    """The shop with one task, `shop/t`, whose user knows of W-101. By default it is to be closed."""
    own = (f"user: {SECRET} Today is $today, and your order is W-101.", *(lines or [CLOSE]))
    return SHOP + "tasks:\n  t:\n" + "".join(f"    {line}\n" for line in own)


def saying(*lines):
    """A user who leaves after these lines."""
    return lambda brief, messages: (*lines, None)[len(messages) // 2]
