"""A panel through a viewport: labels, depth, limits and the pointer."""

from itertools import combinations

import numpy as np
import pytest

from conceptlens.engine.concepts.figures import Camera, Figure
from conceptlens.engine.scenes.drawing import draw
from conceptlens.engine.scenes.hits import hit
from conceptlens.engine.scenes.labels import LINE_HEIGHT, short_number, text_width
from conceptlens.engine.scenes.marks import band
from conceptlens.engine.scenes.scene import Arrow, Label, Panel, Pick, Points, Scene, Stripes
from conceptlens.engine.scenes.theme import LIGHT
from conceptlens.engine.scenes.viewport import Sought, Viewport, panel_limits, project

PIXELS = (0, 400, 0, 400)


def texts_of(marks, limits=PIXELS, **viewport):
    return draw(Panel("", marks, limits), Viewport(limits, (400, 400), Camera(), **viewport), LIGHT).texts


def assert_apart(texts):
    for one, other in combinations(texts, 2):
        across, up = np.abs(one.centre - other.centre) + 1e-6
        assert across >= (text_width(one.text) + text_width(other.text)) / 2 or up >= LINE_HEIGHT


@pytest.mark.parametrize("seed", range(5))
def test_twelve_crowded_labels_all_show_and_none_collide(seed):
    anchors = np.random.default_rng(seed).normal(200, 25, (12, 2))
    texts = texts_of([Label(anchor, f"September {at}") for at, anchor in enumerate(anchors)])
    assert len(texts) == 12
    assert_apart(texts)


def test_a_label_keeps_off_an_arrow():
    [text] = texts_of([Arrow(np.array([250, 200]), np.array([399, 200]), "ink"), Label(np.array([250, 200]), "mammal")])
    assert abs(text.centre[1] - 200) > LINE_HEIGHT / 2 or text.centre[0] + text_width("mammal") / 2 < 250


def test_5000_named_points_stay_readable_and_a_search_or_a_zoom_names_more():
    positions, words = np.random.default_rng(0).uniform(0, 400, (5000, 2)), [f"w{at}" for at in range(5000)]
    points = Points(positions, "ink", labels=words, named=True)
    texts = texts_of([points], sought=Sought(labels=frozenset(["w4000"])))
    assert_apart(texts)
    names = {text.text for text in texts}
    assert 20 < len(names) < 100 and {"w0", "w4000"} <= names and "w4999" not in names
    assert "w4999" in {text.text for text in texts_of([points], sought=Sought("w4999"))}
    x, y = positions[4999]
    assert "w4999" in {text.text for text in texts_of([points], (x - 5, x + 5, y - 5, y + 5))}


def test_nearer_points_are_larger_stronger_and_on_top():
    points = Points(np.array([[1.0, 0.5, 0], [-1, -0.5, 0]]), "ink")
    panel = Panel("", [points], (-2, 2, -2, 2), centre=np.zeros(3))
    for azimuth in (0, 180):
        far, near = draw(panel, Viewport(panel.limits, (400, 400), Camera(azimuth=azimuth, elevation=0)), LIGHT).dots
        assert near.size > far.size and near.colour[3] > far.colour[3] and near.positions[0, 0] == pytest.approx(0.5)


@pytest.mark.parametrize("azimuth", [0, 70, 200])
def test_a_spatial_panel_is_filled_and_keeps_every_label_in_sight(azimuth):
    corners = np.random.default_rng(0).normal(size=(12, 3))
    panel = Panel("", [Label(corner, "month") for corner in corners], (-50, 50, -50, 50), centre=np.zeros(3))
    camera = Camera(azimuth=azimuth)
    [(left, right, bottom, top)] = panel_limits(Scene([panel]), Figure(camera=camera))
    x, y = project(panel, camera, corners).T
    assert left < x.min() < x.max() < right and bottom < y.min() < y.max() < top
    assert max(np.ptp(x) / (right - left), np.ptp(y) / (top - bottom)) > 0.85
    assert panel_limits(Scene([panel]), Figure(limits={0: PIXELS})) == [PIXELS]


def test_a_point_tells_its_text_and_a_stripe_answers_at_any_height():
    layers = Stripes([100, 200], ["layer 1", "layer 2"], [Pick("option", "layer", name) for name in "12"])
    panel = Panel(
        "", [layers, Points(np.array([[200.0, 50]]), "ink", labels=["Paris"], tips=["Paris is big."])], PIXELS
    )
    viewport = Viewport(PIXELS, (400, 400), Camera())
    assert hit(panel, viewport, (203, 52)) == ("Paris is big.", None, "Paris")
    assert hit(panel, viewport, (160, 390)).pick == Pick("option", "layer", "2")
    assert hit(panel, viewport, (300, 10)) is None


def test_a_band_breaks_where_a_value_is_missing():
    outline = band(range(5), [0, 0, np.nan, 0, 0], [1] * 5, "ink").positions
    assert np.isnan(outline[:, 0]).sum() == 2 and 2 not in outline[:, 0]


def test_a_cells_number_loses_only_a_leading_zero():
    assert list(map(short_number, (10.5, 0.5, -0.5, -20.25, -0.001))) == ["10.50", ".50", "−.50", "−20.25", ".00"]
