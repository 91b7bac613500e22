"""The examples in the manual run, on GPT-2. Those in `text` blocks are too slow, and are only parsed."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from conceptlens.engine.base.registry import VIEWS
from conceptlens.engine.terminal.commands import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GPT2 = "openai-community/gpt2"


@pytest.mark.real
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_lead_somewhere(page, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python" and not code.startswith("# "):  # one that names its file is an extension
            exec(code, {})
        for line in code.replace("\\\n", "").splitlines() if language in ("sh", "text") else ():
            if line.startswith("conceptlens "):
                flags = parse(arguments := shlex.split(line)[1:])
                if language == "sh":
                    status, _, errors = command(*arguments, *["--model", GPT2] * (flags.command != "cache"))
                    assert status == 0, errors
            elif language == "sh":
                subprocess.run(line, shell=True, check=True)
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("view", VIEWS)
def test_the_manual_lists_each_views_options(view):
    table = (ROOT / "docs/commands.md").read_text("utf-8").partition("## Views")[2]
    rows = dict(re.findall(r"^\| `?([\w -]+)`? \|(.*)", table, re.MULTILINE))
    row = rows[view].replace("the inputs", rows["the inputs"])
    declared = VIEWS[view].measuring().Options.declared().values()
    listed = {
        option.key + ("=" + "/".join(dict(option.choices)) if option.kind == "choice" and option.choices else "")
        for option in declared
    }
    assert set(re.findall(r"`(.+?)`", row)) == listed
