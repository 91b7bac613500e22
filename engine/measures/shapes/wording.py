"""A shape in words: its answer, its numbers and caveats, and its part of the methods paragraph."""

from dataclasses import replace

from ...base.numbers import number_text
from . import SHAPE_LEVEL
from .order import SHAPES
from .shape import Shape
from .values import FOLDS

_WIDE_RANGE = 1000
_LITTLE = 0.2


def _some(names: list[str], most: int = 4) -> str:
    shown = [name if len(name) <= 30 else f"{name[:29]}…" for name in names[:most]]
    return ", ".join(shown) + f" and {len(names) - most:,} more" * (len(names) > most)


def order_answer(shape: Shape) -> str:
    subject, order = f"{shape.path.of} of {shape.concept.name}", shape.order
    if order is None and shape.path.of == "children":
        return f"The {len(shape.words.texts):,} {shape.noun} of {shape.concept.name}, coloured by child."
    if order is None:
        return f"Too few {subject} to test their order."
    if "spelling" in order.qualifiers:
        return f"The order of the {subject} may be only spelling."
    if order.best is None:
        return f"The {subject} show neither a line nor a circle."
    if "clumps" in order.qualifiers:
        return f"The {subject} come in clumps, which may only pass for a {order.best}."
    doubt = f", or perhaps a {SHAPES[1 - SHAPES.index(order.best)]}" * ("close" in order.qualifiers)
    return f"The {subject} lie on a {'faint ' * ('faint' in order.qualifiers)}{order.best}{doubt}."


def _order_sentence(shape: Shape) -> str:
    order, path = shape.order, shape.path
    if order is None:
        return shape.untested_order
    sample = f", in a random {order.tested} of the {len(path.names):,} {path.of}" * (order.tested < len(path.names))
    line, circle = (f"{number_text(test.effect)} (p = {test.p:.3f})" for test in (order.line, order.circle))
    sentence = f"Their distances follow the listed order as a line at {line}, and as a circle at {circle}{sample}. "
    if "spelling" in order.qualifiers:
        return f"{sentence}With spelling taken out, it is no better than shuffled (p = {order.beyond_spelling.p:.3f})."
    if order.best is None:
        return f"{sentence}A shape needs p ≤ {SHAPE_LEVEL} against shuffled orders."
    if "clumps" in order.qualifiers:
        return f"{sentence}Runs of similar {path.of} fit better still, and show no order inside them."
    return f"{sentence}The axes are chosen without the order, so the picture cannot fake it."


def values_answer(shape: Shape, names: list[str]) -> str:
    tests = {name: test for name in names if (test := shape.values.get(name))}
    if not tests:
        return f"{_some(names)} cannot be tested in {shape.concept.name}."
    parts = {passed: [name for name, test in tests.items() if test.passed == passed] for passed in (True, False)}
    if not parts[True]:
        return f"Held-out {shape.noun} do not reveal their {' or '.join(parts[False])}."
    rest = f", but not {' or '.join(parts[False])}" * bool(parts[False])
    little = "a little of " * all(tests[name].effect < _LITTLE for name in parts[True])
    return f"Held-out {shape.noun} reveal {little}their {' and '.join(parts[True])}{rest}."


def _value_sentence(shape: Shape, name: str) -> str:
    if name not in shape.regressions:
        return f"There is no test of {name}. {shape.untested_values[name]}"
    value = shape.regressions[name]
    fit, count = value.regression, len(value.texts)
    of = f"a random {count:,} of {value.usable:,}" if count < value.usable else f"{count:,}"
    low, high = map(number_text, fit.interval)
    wide = not value.logarithmic and 0 < _WIDE_RANGE * fit.true.min() < fit.true.max()
    return (
        f"For {'the logarithm of ' * value.logarithmic}{name}, in {of} {shape.noun}, R² is "
        f"{number_text(fit.test.effect)} ({low} to {high}), where shuffled values reach {number_text(fit.chance)} "
        f"(p = {fit.test.p:.3f})."
        f"{' Its largest values outweigh the rest: try the log scale.' * bool(wide)}"
    )


def _left_out_sentence(shape: Shape) -> str:
    places = " Each keeps its place in the order." * (len(shape.path.names) < shape.path.listed)
    return f"Left out: {_some(list(shape.left_out))}.{places}" if shape.left_out else ""


def _method(shape: Shape) -> str:
    order = (
        f"The listed order of the {shape.path.of} of {shape.concept.name} was tested as a line and as a circle, by "
        "the rank correlation of cosine distances with the steps between them. Its p-values use cosines about the "
        "concept's own mean, against the better shape under shuffled orders (Mantel's test, "
        f"{len(shape.order.line.null):,} orders, level {SHAPE_LEVEL}), and a shape had also to pass with spelling "
        "regressed out."
        if shape.order
        else ""
    )
    names = [f"the logarithm of {name}" if value.logarithmic else name for name, value in shape.regressions.items()]
    draws = min((len(value.regression.test.null) for value in shape.regressions.values()), default=0)
    values = (
        f"Values of {shape.concept.name} ({', '.join(names)}) were predicted from vectors of length 1 by ridge "
        f"regression in {FOLDS} folds that split no group, with each fold's penalty chosen by leave-one-out error. "
        f"Held-out R² was tested against at least {draws} shuffles of the values "
        f"(Benjamini-Hochberg level {SHAPE_LEVEL})."
    )
    return f"{order} {values * bool(names)}".strip()


def worded(shape: Shape) -> Shape:
    """With the answer and the sentence for its picture."""
    drawn = list(filter(None, (shape.picture.value, shape.picture.against)))
    parts = [_value_sentence(shape, name) for name in drawn] or [_order_sentence(shape)]
    return replace(
        shape,
        answer=values_answer(shape, drawn) if drawn else order_answer(shape),
        sentence=" ".join([*parts, _left_out_sentence(shape)]).strip(),
        method=_method(shape),
    )


def report(shape: Shape) -> list[str]:
    """Every finding, one a line, whatever the picture."""
    lines = [f"{order_answer(shape)} {_order_sentence(shape)}", *(_value_sentence(shape, n) for n in shape.values)]
    return [*lines, _left_out_sentence(shape)] if shape.left_out else lines
