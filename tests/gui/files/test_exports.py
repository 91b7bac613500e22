"""What leaves the window."""

import json

import h5py
from gguf import GGUFReader
from gui_steps import name_file, run_command, show
from PySide6.QtGui import QGuiApplication

from conceptlens.engine import Camera, Figure, open_project
from conceptlens.gui.dialogs.asking import last_folder
from conceptlens.gui.dialogs.snippet import SnippetDialog


def test_exports_and_saved_figures(window, tmp_path):
    document = window.document
    show(window, "simplex")
    document.pose(camera=Camera(azimuth=77), pinned=("dog",), dpi=72)
    window.exports.keep_figure_as("mine")
    for name in ("f.svg", "f.csv"):
        window.exports.write_figure(tmp_path / name)
    window.exports.write_results(tmp_path / "r.h5")
    window.exports.copy_figure()
    window.settle()
    assert ">dog<" in (tmp_path / "f.svg").read_text() and "held-out AUC" in (tmp_path / "f.csv").read_text("utf-8")
    assert QGuiApplication.clipboard().image().width() == 486
    (saved,) = open_project(tmp_path / "r.h5").figures
    document.select("plant")
    show(window, "verdicts")
    document.show_figure(saved)
    window.exports.copy_methods()
    window.settle()
    assert (document.selection, document.figure.view, document.figure.camera.azimuth) == ("animal", "simplex", 77)
    assert "We analysed 13 concepts" in QGuiApplication.clipboard().text()
    window.exports.write_figure(tmp_path / "absent" / "f.pdf")
    window.settle()
    assert "Cannot write" in window.banners.texts["job"]


def test_a_views_numbers_go_to_json_hdf5_and_the_results(window, answer, tmp_path):
    show(window, "opposites")
    answer(lambda dialog: (dialog.selectNameFilter(dialog.nameFilters()[1]), name_file(tmp_path / "n")(dialog)))
    run_command(window, "Export", "The view's numbers…")
    window.exports.write_figure(tmp_path / "n.h5")
    window.exports.write_results(tmp_path / "r.h5")
    window.settle()
    assert json.loads((tmp_path / "n.json").read_bytes())["view"] == "opposites" and last_folder() == str(tmp_path)
    with h5py.File(tmp_path / "n.h5") as numbers, h5py.File(tmp_path / "r.h5") as results:
        assert set(numbers["result"]) == set(results["views/0/result"])


def test_the_steering_view_exports_a_control_vector_and_says_how_to_use_it(open_window, tiny_llama, answer, tmp_path):
    window = open_window("emotions", model=tiny_llama)
    window.document.show_figure(Figure(view="steering", options={"layer": "2", "length": "2"}))
    window.settle()
    answer(name_file(tmp_path / "joy"))
    next(button for button in window.view.answer.buttons if "Export" in button.text()).click()
    window.settle()
    assert [tensor.name for tensor in GGUFReader(tmp_path / "joy.gguf").tensors] == ["direction.1"]
    window.findChild(SnippetDialog).copy.click()
    assert f"--control-vector {tmp_path / 'joy.gguf'}" in QGuiApplication.clipboard().text()


def test_a_view_that_cannot_be_measured_does_not_stop_the_results(window, tmp_path):
    window.document.show_view("use")
    window.exports.write_results(tmp_path / "r.h5")
    window.settle()
    assert (tmp_path / "r.h5").exists() and "leaves out the Use view" in window.banners.texts["notice"]
