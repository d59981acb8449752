import time

import envsched_gym as eg


def pay(state: eg.State, id: int, amount: int) -> dict[str, int]:
    account = state["accounts"][id]
    account["balance"] += amount
    return {"balance": account["balance"]}


def wait_and_pay(state: eg.State, id: int, amount: int) -> dict[str, int]:
    time.sleep(0.001)
    return pay(state, id, amount)


def compute_and_pay(state: eg.State, id: int, amount: int) -> dict[str, int]:
    end = time.process_time() + 0.001
    while time.process_time() < end:
        pass
    return pay(state, id, amount)
