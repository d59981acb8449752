"""A llama.cpp server on loopback, for the length of a `with` block."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

PATIENCE = 300  # seconds


@contextmanager
def serve(weights, *, context=2048, template=None):
    """Gives the base URL. There is one slot, so every chat has the whole context."""
    port, log = free_port(), weights.with_name("server.log")
    command = ["llama-server", "--model", weights, "--offline", "--host", "127.0.0.1", "--port", port, "--jinja"]
    command += ["--ctx-size", context, "--parallel", 1, "--threads", 1]
    command += ["--chat-template-file", template] if template else []
    with log.open("wb") as output, subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as process:
        try:
            url = f"http://127.0.0.1:{port}/v1"
            assert comes_up(process, url), log.read_text(errors="replace")
            yield url
        finally:
            process.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def comes_up(process, url):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            return request(f"{url}/health")["status"] == "ok"
        time.sleep(0.1)
    return False


def request(url, **body):
    message = Request(url, json.dumps(body).encode() if body else None, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(message, timeout=PATIENCE) as response:
        return json.load(response)
