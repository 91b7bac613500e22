"""The format of an export follows the file dialog."""

import pytest
from gui_steps import Button, press

from conceptlens.gui.dialogs.asking import ask_save_path

KINDS = "HDF5 (*.h5);;CSV (*.csv);;JSON (*.json)"


def pick(kind, path):
    return lambda dialog: (
        dialog.selectNameFilter(KINDS.split(";;")[kind]),
        dialog.selectFile(str(path)),
        dialog.accept(),
    )


@pytest.mark.parametrize(
    ("kind", "typed", "written"),
    [(0, "r", "r.h5"), (1, "r", "r.csv"), (1, "r.h5", "r.csv"), (0, "r.csv", "r.csv"), (2, "run 1.5", "run 1.5.json")],
)
def test_the_suffix(window, answer, tmp_path, kind, typed, written):
    answer(pick(kind, tmp_path / typed))
    assert ask_save_path(window, "Export", "r", "h5", KINDS) == tmp_path / written


@pytest.mark.parametrize("reply", [Button.Yes, Button.Cancel])
def test_a_name_that_was_completed_replaces_no_file_unasked(window, answer, tmp_path, reply):
    (tmp_path / "r.csv").touch()
    answer(lambda dialog: (pick(1, tmp_path / "r")(dialog), answer(press(reply))))
    assert ask_save_path(window, "Export", "r", "h5", KINDS) == (tmp_path / "r.csv" if reply == Button.Yes else None)
