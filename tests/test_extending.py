"""The architecture page's examples, added to a copy of the source as a contributor would add them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from toys import words_of

ROOT = Path(__file__).parents[1]
RUN = """
import json, sys
from conceptlens.main import main
for arguments in json.loads(sys.argv[1]):
    assert main(arguments) == 0
"""


def test_a_view_a_test_a_control_and_an_importer_are_each_one_file_and_one_entry(planted, tmp_path):
    copy = tmp_path / "conceptlens"
    shutil.copytree(ROOT / "engine", copy / "engine")
    shutil.copy(ROOT / "main.py", copy)
    blocks = re.findall(
        r"```python\n# (in )?(\S+)\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.DOTALL
    )
    assert [bool(entry) for entry, _, _ in blocks] == [False, True] * 4
    for entry, name, code in blocks:
        assert (copy / name).exists() == bool(entry)
        with (copy / name).open("a", encoding="utf-8") as file:
            file.write(code)
    for shipped in ("projects", "resources"):
        (copy / shipped).symlink_to(ROOT / shipped)
    names = ("mammal", "bird", "fish")
    (tmp_path / "zoo.sen").write_text(
        "".join(f"{name}={word}\n" for name in names for word in words_of("animals", name))
    )
    commands = [
        ["analyse", "zoo.sen", "--out", "results.json"],
        ["plot", "zoo.sen", "--view", "lengths", "--option", "most=3", "--out", "lengths.json"],
        ["plot", "zoo.sen", "--view", "lengths", "--out", "lengths.svg"],
        ["plot", "zoo.sen", "--view", "simplex", "--control", "halves", "--out", "simplex.json"],
    ]
    arguments = json.dumps([[*command, "--model", planted] for command in commands])
    subprocess.run(
        [sys.executable, "-c", RUN, arguments], cwd=tmp_path, check=True, env=os.environ | {"PYTHONPATH": str(tmp_path)}
    )

    results, lengths, simplex = (
        json.loads((tmp_path / f"{name}.json").read_bytes()) for name in ("results", "lengths", "simplex")
    )
    assert [concept["name"] for concept in results["concepts"][1:]] == list(names)
    assert "Word lengths were compared." in results["methods"]
    assert 4 < results["concepts"][1]["long"]["effect"] < 9
    assert lengths["result"]["lengths"] == [concept["norm"] for concept in results["concepts"][:3]]
    assert "The longest vector" in (tmp_path / "lengths.svg").read_text("utf-8")
    assert simplex["result"]["plots"][1]["title"] == "Control: half the words"
