"""What an output may replace."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from conceptlens.engine import Figure, InputError, analyse, open_project, plot, save_results, sweep

LISTS = "word,category\n" + "".join(
    f"{word},{name}\n"
    for name, words in {"pets": "dog cat pony", "birds": "owl hen crow"}.items()
    for word in words.split()
)


@pytest.fixture
def folder(tmp_path, monkeypatch, planted):
    monkeypatch.chdir(tmp_path)
    for name in ("list.csv", "study.csv", "mine.csv"):
        Path(name).write_text(LISTS)
    shutil.copy(Path(planted).with_suffix(".txt"), "b.csv")
    replace(open_project("animals"), figures=(Figure(name="mine", view="opposites"),)).save("mine.json")
    Path("typo.json").write_text(Path("mine.json").read_text()[:-9])
    Path("link.csv").symlink_to("mine.json")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "victim"),
    [
        ("analyse list.csv --out mine.json", "mine.json"),
        ("analyse list.csv --out typo.json", "typo.json"),
        ("analyse list.csv --out link.csv", "mine.json"),
        ("import list.csv --out mine.json", "mine.json"),
        ("wordnet bird.n.01 --depth 0 --out mine.json", "mine.json"),
        ("sweep animals --out study.h5", "study.csv"),
        ("plot mine.json --saved csv --out .", "mine.csv"),
    ],
)
def test_a_project_or_an_unnamed_file_is_replaced_only_by_force(command, folder, planted, arguments, victim):
    before = contents(folder)
    status, _, errors = command(*arguments.split(), "--model", planted)
    assert status == 2 and "--force" in errors and contents(folder) == before
    assert command(*arguments.split(), "--model", planted, "--force")[0] == 0
    assert contents(folder)[victim] != before[victim]
    assert command(*arguments.split(), "--model", planted)[0] == 0


@pytest.mark.parametrize(
    "arguments",
    [
        "analyse list.csv --out list.csv",
        "analyse mine.json --out mine.json",
        "analyse animals --background b.csv --out b.csv",
        "import list.csv --into mine.json --out mine.json",
        "sweep study.csv --out study.h5",
        "plot animals --view simplex --beside project:list.csv --out list.csv",
        "plot animals --view directions --option pairs=list.csv --out list.csv",
        "steer animals --toward bird --alpha 1 --prompt a --pairs list.csv --out list.csv",
    ],
)
def test_a_file_that_is_read_is_never_replaced(command, folder, planted, arguments):
    before = contents(folder)
    status, _, errors = command(*arguments.split(), "--model", planted, "--force")
    assert status == 2 and "being read" in errors and contents(folder) == before


def test_nor_is_the_model(command, tiny_llama, tmp_path):
    model = shutil.copytree(tiny_llama, tmp_path / "model")
    before = contents(model)
    steering = ("steer", "emotions", "--toward", "joy", "--alpha", 1, "--prompt", "a")
    for arguments, name in ((("analyse", "emotions"), "config.json"), (steering, "model.safetensors")):
        assert command(*arguments, "--model", model, "--out", model / name, "--force")[0] == 2
    assert contents(model) == before


def test_the_api_keeps_the_same_rule(folder, planted):
    before, project = contents(folder), open_project("study.csv", model=planted)
    for write in (
        lambda: sweep([project], "study.h5", force=True),
        lambda: save_results(analyse(project), "study.csv", force=True),
        lambda: save_results(analyse(project), "mine.json"),
        lambda: plot(project, Figure(), "study.csv"),
        lambda: project.save("mine.json"),
    ):
        with pytest.raises(InputError, match=r"being read|is a project"):
            write()
    assert contents(folder) == before
    open_project("mine.json", seed=5).save("mine.json", force=True)
    assert open_project("mine.json").settings.seed == 5


def test_an_earlier_output_is_replaced_until_the_user_edits_it(command, folder, planted):
    arguments = ("plot", "mine.json", "--saved", "csv", "--out", "figures", "--model", planted)
    assert [command(*arguments, "--seed", seed)[0] for seed in (0, 1)] == [0, 0]
    with (folder / "figures" / "mine.csv").open("a") as file:
        file.write("my own remark\n")
    assert command(*arguments)[0] == 2


@pytest.mark.parametrize("name", ["狗" * 80 + ".h5", "🐕" * 62 + ".h5"])
def test_a_long_legal_name_works(command, folder, planted, name):
    assert command("analyse", "animals", "--model", planted, "--out", name)[0] == 0
    assert open_project(name).name == "Animals"


@pytest.mark.parametrize("path", [".", "/", "~nosuchuser/x.h5", "x" * 300 + ".h5", "x" * 300 + "/a.json", "a\0.h5"])
@pytest.mark.parametrize(
    "arguments",
    [
        "sweep animals --out {}",
        "analyse animals --out {}",
        "analyse {}",
        "analyse animals --background {}",
        "import animals --out {}",
        "import animals --into {}",
        "plot animals --view simplex --beside project:{} --out f.svg",
        "plot animals --view compare --option across=sweep --option file={} --out f.svg",
        "directions animals --toward bird --pairs {}",
        "directions animals --toward bird --vectors {}",
    ],
)
def test_an_impossible_path_gets_one_line(command, folder, planted, arguments, path):
    status, _, errors = command(*arguments.format(path).split(), "--model", planted)
    assert status == 2 and errors.count("\n") == 1
