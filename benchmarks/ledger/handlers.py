import time


def pay(state, id, amount):
    account = state["accounts"][id]
    account["balance"] += amount
    return {"balance": account["balance"]}


def wait_and_pay(state, id, amount):
    time.sleep(0.001)
    return pay(state, id, amount)


def compute_and_pay(state, id, amount):
    end = time.process_time() + 0.001
    while time.process_time() < end:
        pass
    return pay(state, id, amount)
