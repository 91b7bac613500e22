"""The geometry's views on texts, which have no vocabulary and no vector for their root."""

from dataclasses import replace

import numpy as np
import pytest
from toys import words_of

from conceptlens.engine import Figure, InputError, measure, open_project, plot
from conceptlens.engine.scenes.scene import Cloud


def texts(*concepts):
    return {
        name: [f"Today I felt nothing but {word}." for word in words_of("emotions", name)[:12]] for name in concepts
    }


def test_two_kinds_of_text_are_drawn_along_their_difference_and_pairs_stay_whole(tiny_llama):
    scene = plot("cities", Figure(view="simplex"), model=tiny_llama)
    assert not any(isinstance(mark, Cloud) for panel in scene.panels for mark in panel.marks)
    real = measure("cities", Figure(view="simplex"), model=tiny_llama).plots[0]
    assert real.place("true")[1] == pytest.approx(real.place("false")[1], abs=1e-3)
    hierarchy = open_project("cities").hierarchy
    held, fitted = (
        {hierarchy.example(text).group for tokens in real.tokens if tokens.held_out == side for text in tokens.labels}
        for side in (True, False)
    )
    assert held and fitted and held.isdisjoint(fitted)


def test_orthogonality_passes_over_the_parent_that_holds_every_text(tiny_llama):
    nested = {"all": {"good": texts("joy", "surprise"), "bad": texts("anger", "fear")}}
    claims = measure(nested, Figure(view="orthogonality"), model=tiny_llama).claims
    assert {claim.kind for claim in claims} == set("abc") and np.isfinite([claim.cosine for claim in claims]).all()
    unnamed = replace(open_project(texts("joy", "fear")), name="Untitled")
    pair = measure(unnamed, Figure(view="orthogonality"), model=tiny_llama)
    assert not pair.claims and [side.title for side in pair.plots] == ["Your texts", "Control: re-dealt texts"]


@pytest.mark.parametrize("view", ["opposites", "dimension", "whole-tree", "variants"])
def test_a_view_that_centring_would_fool_says_so(tiny_llama, view):
    with pytest.raises(InputError, match="centred on their mean"):
        measure(texts("joy", "fear"), Figure(view=view), model=tiny_llama)
