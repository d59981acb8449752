import json
import re

import numpy as np
import plotly.graph_objects as go
import pytest
from typer.testing import CliRunner

import envsched_gym as eg
from envsched_gym.cli import build_app
from envsched_gym.report import write_report
from tests.report.runs import MARKUP, log_run
from tests.scheduling.helpers import make_graph


def data_of(page):
    return json.loads(re.search('type="application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def column(data, name):
    return [data["texts"][number] for number in data["runs"][0]["tasks"][name]]


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return log_run(folder), write_report(folder)


def test_the_page_shows_what_the_scheduler_counted(logged):
    scheduler, page = logged
    data = data_of(page)
    (run,) = data["runs"]
    assert (run["summary"]["rollouts"], run["summary"]["tried"]) == (1440, 29)
    assert (run["summary"]["before"], run["summary"]["after"]) == (0.25, 0.75)
    assert run["summary"]["pool"] == scheduler.health().pool_success
    assert run["summary"]["flat"] == pytest.approx(10 / 29, abs=0.02)
    assert [each["message"] for each in run["findings"]] == list(map(str, scheduler.health().findings))
    assert run["tasks"]["picks"] == [scheduler.explain(task).picks for task in column(data, "id")]
    assert data["charts"]["evaluations"]["data"][0]["x"] == [0, 1440]
    assert np.sum(run["charts"]["env_share"]["data"][0]["z"], axis=0) == pytest.approx(1, abs=1e-3)


def test_every_figure_meets_plotlys_schema(logged):
    data = data_of(logged[1])
    figures = [*data["charts"].values(), *data["runs"][0]["charts"].values()]
    assert len(figures) == 10
    assert all(go.Figure(figure).data for figure in figures)


def test_names_and_prompts_stay_text(logged):
    page = logged[1]
    assert "<img src=x" not in page.read_text("utf-8")
    assert f"{MARKUP} Zoë number 3!" in column(data_of(page), "prompt")
    data = data_of(page)
    assert "</script>" not in json.dumps([data["charts"], data["runs"][0]["charts"]])


def test_the_command_overlays_a_folder_of_runs(tmp_path):
    log_run(tmp_path / "plain/seed-0", steps=2)
    log_run(tmp_path / "tuned/seed-0", "basic", steps=2)
    result = CliRunner().invoke(build_app("report"), ["report", str(tmp_path)])
    assert result.output.strip() == str(tmp_path / "report.html")
    curves = data_of(tmp_path / "report.html")["charts"]["flat_groups"]["data"]
    assert [curve["name"] for curve in curves] == ["tuned/seed-0", "plain/seed-0"]


def test_a_run_that_has_no_results_yet_has_a_page(tmp_path):
    eg.Scheduler(make_graph(), log_dir=tmp_path).sample(3)
    data = data_of(write_report(tmp_path))
    assert not any(data["charts"].values())
    assert sum(data["runs"][0]["tasks"]["picks"]) == 3


def test_a_torn_log_alone_is_enough(tmp_path):
    scheduler = eg.Scheduler(make_graph(), log_dir=tmp_path)
    scheduler.record({"a/0": [0, 1, None]})
    scheduler.report(scheduler.sample(1)[0], [1, 1])
    (tmp_path / "pool.json").unlink()
    with (tmp_path / "events.jsonl").open("a") as log:
        log.write('{"event":"pick","st')
    page = write_report(tmp_path / "events.jsonl", tmp_path / "new/page.html")
    assert data_of(page)["runs"][0]["summary"]["rollouts"] == 5


def test_a_folder_without_runs_is_a_clear_error(tmp_path):
    for path in tmp_path, tmp_path / "missing":
        with pytest.raises(eg.UsageError, match=r"no run log.*log_dir="):
            write_report(path)
