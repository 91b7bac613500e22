"""Run by test_mouse.py on a virtual screen."""

import os
import sys

from PySide6.QtCore import QEventLoop, QPoint, QPointF, QProcess, QTimer
from PySide6.QtWidgets import QToolTip

from conceptlens.engine.scenes.scene import Points
from conceptlens.engine.scenes.viewport import project
from conceptlens.gui.app import start

window = start("animals", "cpu", {"model": sys.argv[1]})
window.move(0, 0)
document, tree = window.document, window.concepts.tree


def spin(done=lambda: True):
    while True:
        loop = QEventLoop()
        QTimer.singleShot(40, loop.quit)
        loop.exec()
        if done():
            return


def xdotool(script):
    process = QProcess()
    process.start("xdotool", script.split())
    spin(lambda: process.state() == QProcess.ProcessState.NotRunning)
    spin()
    spin(lambda: not window.background.busy)


def move(point):
    return f"mousemove {point.x()} {point.y()} sleep 0.04"


def drag(source, target, key=None):
    path = " ".join(move(source + (target - source) * (step / 8)) for step in range(1, 9))
    held = (f"keydown {key} {move(target + QPoint(1, 0))}", f"keyup {key}") if key else ("", "")
    xdotool(
        f"sleep 0.45 {move(source)} mousedown 1 sleep 0.04 {path} {held[0]} "
        f"{move(target)} mouseup 1 sleep 0.1 {held[1]}"
    )


def row(*path, top_edge=False):
    box = tree.visualRect(tree.concepts.index_of(["organism", *path]))
    return tree.viewport().mapToGlobal(QPoint(box.left() + 40, box.top() + 1 if top_edge else box.center().y()))


spin(lambda: window.windowHandle().isExposed() and document.analysis and not window.background.busy)

drag(row("animal", "fish"), row("plant"))
assert document.hierarchy["fish"].parents == ("plant",), "reparent"

drag(row("animal", "insect"), row("animal", "mammal", top_edge=True))
assert document.hierarchy.children("animal")[:2] == ["insect", "mammal"], "reorder"

before = document.project
drag(row("animal"), row("animal", "bird"))
assert document.project is before and not window.banners.texts, "a cycle is refused while hovering"

xdotool(f"{move(row('plant', 'tree'))} click 1 keydown ctrl {move(row('plant', 'cereal'))} click 1 keyup ctrl")
drag(row("plant", "tree"), row("animal"))
assert document.hierarchy.children("animal")[-2:] == ["tree", "cereal"], "several at once"
assert [id for _, id in tree.links()] == ["tree", "cereal"], "both stay selected"

drag(row("plant", "fish"), row("animal"), key="ctrl")
assert document.hierarchy["fish"].parents == ("plant", "animal"), "a second parent"

xdotool(f"{move(row('animal', 'mammal'))} click 1")
words = window.words.table
drag(words.viewport().mapToGlobal(words.visualRect(words.model().index(1, 0)).center()), row("animal", "bird"))
assert document.hierarchy["bird"].words[-1] == "cat" and "cat" not in document.hierarchy["mammal"].words, "move a word"

first, fourth = (words.viewport().mapToGlobal(words.visualRect(words.model().index(at, 0)).center()) for at in (0, 3))
drag(first, fourth + QPoint(0, 6))
assert document.hierarchy["mammal"].words[3] == "dog", "reorder words"

simplex = window.view_bar.buttons["simplex"]
xdotool(f"{move(simplex.mapToGlobal(simplex.rect().center()))} click 1")
left, right = window.view.canvas.panels[:2]
middle = left.mapToGlobal(left.rect().center())
drag(middle, middle + QPoint(80, 30))
assert document.figure.camera and right._pose[1] == document.figure.camera != document.scene.camera, "orbit"
xdotool("click 4")
assert document.figure.limits[0] == document.figure.limits[1], "zoom"

panel = document.scene.panels[0]
members = next(mark for mark in panel.marks if isinstance(mark, Points))
position = QPointF(*project(panel, document.figure.camera, members.positions)[0].tolist())
point = left.mapToGlobal(left.mapFromScene(left._box.mapViewToScene(position)))
xdotool(f"{move(point + QPoint(2, 0))} {move(point)} sleep 0.2")
hovered = QToolTip.text()
xdotool("click 1")
assert len(document.figure.pinned) == 1 and f">{document.figure.pinned[0]}<" in hovered, "hover and pin"

print("all done", flush=True)
os._exit(0)
