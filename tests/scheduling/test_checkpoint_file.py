import io
import json
import os
import random
import signal
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

import envsched_gym as eg
from envsched_gym.scheduling import CheckpointError
from tests.scheduling.helpers import histories, make_graph, play, quietly

pytestmark = quietly
GRAPH = make_graph()
VERSION_1 = [
    Path(__file__).parent / f"fixtures/checkpoint_v1_{name}.zip"
    for name in ("uniform", "basic", "envsched", "envsched+")
]


@pytest.fixture
def path(tmp_path):
    scheduler = eg.Scheduler(GRAPH, "uniform")
    play(scheduler, 30)
    scheduler.save(tmp_path / "scheduler.zip")
    return tmp_path / "scheduler.zip"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for each, data in members.items():
            archive.writestr(each, change(data) if each == name else data)


@pytest.mark.parametrize("strategy", [None, "envsched+"], ids=["as saved", "taken over"])
@pytest.mark.parametrize("saved", VERSION_1, ids=lambda path: path.stem)
def test_files_of_format_version_1_still_load(saved, strategy):
    """Never write these files again: they stand for the checkpoints that users have on disk."""
    scheduler = eg.Scheduler.load(saved, make_graph("ab", 3), strategy=strategy)
    known = {task: groups for task, groups in histories(scheduler).items() if groups}
    assert known == {"a/0": [[0, 1], [1, 1]], "a/1": [[1, 1]], "b/0": [[0.25, 0.5]]}
    assert (scheduler.step, scheduler.batch_size, scheduler.explain("a/0").groups) == (2, 4, 2)
    picks = play(scheduler, 20)
    assert [pick.id for pick in picks] == list(range(1, 21))
    assert "b/2" not in {pick.task for pick in picks}


def test_any_damage_is_either_harmless_or_a_clear_error(path):
    good, expected, rng = path.read_bytes(), eg.Scheduler.load(path, GRAPH).state_dict(), random.Random(0)
    damaged = [b"", b"not a checkpoint", *(good[: rng.randrange(len(good))] for _ in range(20))]
    for at in rng.sample(range(len(good)), 150):
        damaged.append(good[:at] + bytes([good[at] ^ 1 << rng.randrange(8)]) + good[at + 1 :])
    refused = 0
    for data in damaged:
        path.write_bytes(data)
        try:
            assert eg.Scheduler.load(path, GRAPH).state_dict() == expected
        except CheckpointError as error:
            refused += 1
            assert f"{path} is damaged" in str(error)
        assert path.read_bytes() == data
    assert refused > 100


def test_a_newer_file_says_to_upgrade(path):
    rewrite(path, "header.json", lambda data: json.dumps(json.loads(data) | {"version": 2}))
    before = path.read_bytes()
    with pytest.raises(CheckpointError, match=r"version 2.*Upgrade"):
        eg.Scheduler.load(path, GRAPH)
    assert path.read_bytes() == before


def test_a_pickle_inside_a_checkpoint_is_never_loaded(path):
    np.save(pickled := io.BytesIO(), np.array([{}], object))
    rewrite(path, "archive/rewards.npy", lambda _: pickled.getvalue())
    with pytest.raises(CheckpointError, match="allow_pickle"):
        eg.Scheduler.load(path, GRAPH)


def test_a_bad_state_dict_leaves_the_scheduler_as_it_was(path):
    scheduler = eg.Scheduler.load(path, GRAPH)
    good = scheduler.state_dict()
    for bad in {}, None, good | {"data": good["data"][:400]}, good | {"version": 2}:
        with pytest.raises(CheckpointError):
            scheduler.load_state_dict(bad)
    assert scheduler.state_dict() == good


def test_a_failed_save_keeps_the_old_file_and_leaves_nothing_behind(path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        eg.Scheduler(GRAPH).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def save_until_killed(path, ready):
    try:
        scheduler = eg.Scheduler.load(path, GRAPH)
        play(scheduler, 1)
        os.write(ready, b".")
        for _ in range(1000):
            scheduler.save(path)
    finally:
        os._exit(1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_last_good_checkpoint_opens_after_each_of_200_kills(path):
    rng, groups, opened = random.Random(0), [30], None
    started = time.perf_counter()
    eg.Scheduler.load(path, GRAPH).save(path)
    about_one_save = min(time.perf_counter() - started, 0.02)
    for _ in range(200):
        waiting, ready = os.pipe()
        if (child := os.fork()) == 0:
            save_until_killed(path, ready)
        os.close(ready)
        assert os.read(waiting, 1)
        os.close(waiting)
        time.sleep(rng.uniform(0, about_one_save))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        if opened != (opened := path.read_bytes()):
            groups.append(eg.Scheduler.load(path, GRAPH).metrics()["groups"])
            assert groups[-1] - groups[-2] in (0, 1)
    assert len(list(path.parent.iterdir())) > 1, "no kill fell inside a save"

    for leftover in path.parent.iterdir():
        os.utime(leftover, (0, 0))
    survivor = eg.Scheduler.load(path, GRAPH)
    survivor.save(path)
    assert list(path.parent.iterdir()) == [path]
    assert sum(map(len, histories(survivor).values())) == groups[-1]
