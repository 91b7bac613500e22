"""What leaves the window."""

from gui_steps import show
from PySide6.QtGui import QGuiApplication

from conceptlens.engine import Camera, open_project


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
