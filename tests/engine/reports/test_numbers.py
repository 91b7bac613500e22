"""Any view's numbers as JSON and HDF5."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

import h5py
import numpy as np
import pytest
from toys import words_of

from conceptlens.engine import Figure, measure, sweep
from conceptlens.engine.measures.views.results import ONLY_DRAWN
from conceptlens.engine.reports.numbers import plain, put_numbers


class Point(NamedTuple):
    name: str
    value: float | None


@dataclass(frozen=True)
class Result:
    points: tuple[Point, ...]
    by_name: dict[str, np.ndarray]
    ragged: tuple[tuple[int, ...], ...]
    missing: None
    cloud: object = field(metadata=ONLY_DRAWN)


RESULT = Result((Point("a/b", 1.5), Point("..", None)), {"x/y": np.array([np.nan, 2])}, ((1,), (2, 3), ()), None, print)


def test_a_result_is_plain_json():
    assert json.loads(json.dumps(plain(RESULT), allow_nan=False)) == {
        "points": [{"name": "a/b", "value": 1.5}, {"name": "..", "value": None}],
        "by_name": {"x/y": [None, 2]},
        "ragged": [[1], [2, 3], []],
        "missing": None,
    }


def test_in_hdf5_a_name_is_only_ever_data(tmp_path):
    with h5py.File(tmp_path / "r.h5", "w") as file:
        put_numbers(file, RESULT)
        assert set(file) == {"points", "by_name", "ragged"}
        assert list(file["points/name"].asstr()) == ["a/b", ".."] and list(file["by_name/keys"].asstr()) == ["x/y"]
        np.testing.assert_equal(file["points/value"][()], [1.5, np.nan])
        np.testing.assert_equal(file["by_name/values/0"][()], [np.nan, 2])
        assert [list(part) for part in file["ragged"].values()] == [[1], [2, 3], []]


def test_the_files_hold_what_the_api_returns(planted, tmp_path, command):
    result = measure("animals", Figure(view="similarity", selection="plant"), model=planted)
    for name in ("s.json", "s.h5"):
        flags = "--view", "similarity", "--select", "plant", "--model", planted, "--out", tmp_path / name
        assert command("plot", "animals", *flags)[0] == 0
    saved = json.loads((tmp_path / "s.json").read_text("utf-8"))
    assert (saved["view"], saved["options"]["selection"], saved["settings"]["model"]) == (
        "similarity",
        "plant",
        planted,
    )
    np.testing.assert_allclose(saved["result"]["own"]["values"], result.own.values)
    with h5py.File(tmp_path / "s.h5") as file:
        np.testing.assert_equal(file["result/own/values"][()], result.own.values)


def test_a_sweep_measures_a_view_in_each_space_and_reports_one_with_nothing_to_show(planted, tmp_path):
    figure = Figure(view="opposites")
    with pytest.warns(UserWarning, match="has no opposites view"):
        sweep(["animals", {"bird": words_of("animals", "bird")}], tmp_path / "s.h5", models=[planted], figures=[figure])
    with h5py.File(tmp_path / "s.h5") as file:
        [pair] = [
            job[name] for job in file["jobs"].values() if (name := "unembedding/views/0/result/products/0/pair") in job
        ]
        np.testing.assert_allclose(pair[()], measure("animals", figure, model=planted).products[0].pair)
