"""Runs the examples of every page, in order, in an empty folder.

A block after `<!-- no-run -->` is skipped, and one after `<!-- file: NAME -->` is saved under that name.
In a `console` block, each `$ envsched ...` line is run, and must print the lines that follow it, but for `...`.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# An example writes into `runs`, where a trainer may leave a model card.
EXAMPLES = [page for page in ROOT.glob("examples/**/README.md") if "runs" not in page.relative_to(ROOT).parts]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(EXAMPLES)]
DOWNLOADING = [page for page in PAGES if "from_pretrained" in page.read_text()]
BLOCK = re.compile(r"^(?:<!-- (no-run|file: \S+) -->\n)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def run_console(text):
    for session in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *expected = session.splitlines()
        done = subprocess.run(
            [sys.executable, "-m", "envsched_gym", *shlex.split(command)[1:]], capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        assert expected or done.returncode == 0, done.stderr
        for line in expected:
            assert line.strip().removesuffix("...") in done.stdout + done.stderr


@each_page
def test_examples_run(page, tmp_path):
    if page in DOWNLOADING:
        pytest.skip("it downloads a tokenizer, so the integration tests run it")
    run_examples(page, tmp_path)


def run_examples(page, tmp_path):
    program = []
    for note, language, text in BLOCK.findall(page.read_text()):
        if note.startswith("file: "):
            path = tmp_path / note.removeprefix("file: ")
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        elif language == "console" and not note:
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(tmp_path)
                run_console(text)
        elif language == "python" and not note:
            program.append(text)
    if program:  # in a process of its own, since examples register ids
        (tmp_path / "example.py").write_text("\n".join(program))
        done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
