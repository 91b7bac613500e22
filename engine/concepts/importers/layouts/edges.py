"""A parent and a child in each row. A child with no children is a word, unless another column gives the words."""

from ...examples import clean_text
from ..cells import word_reader
from ..draft import Draft
from ..grid import Grid, cell
from .long import by_header
from .plan import Plan, inner_names, levels_by_repeats


def fit(grid: Grid, given: Plan) -> Plan | None:
    if given.layout and len(given.categories) == 2:
        return given
    if not (given.layout or given.is_open):
        return None
    if plan := _by_header(grid):
        return plan
    if len(grid.text_columns) != 2:
        return None
    if not given.layout:
        return None if by_header(grid) else _by_inner_names(grid)
    if named := by_header(grid):
        return Plan("edges", [*named.categories, *named.words][-2:])
    repeating = levels_by_repeats(grid)
    return _by_inner_names(grid) or Plan("edges", [*repeating[0], repeating[1]] if repeating else grid.text_columns)


def _by_header(grid: Grid) -> Plan | None:
    parents, words = grid.having("parent"), grid.having("word", "words")
    children = grid.having("child", "children") or grid.having("category") or grid.having("name") or words
    if not (len(parents) == len(children) == 1 and len(words) <= 1):
        return None
    # `source` may well be where a word came from.
    is_provenance = grid.first[parents[0]].lower() == "source" and not grid.having("child")
    if is_provenance and grid.counts(parents[0]).keys().isdisjoint(grid.counts(children[0])):
        return None
    return Plan("edges", [*parents, *children], [at for at in words if at not in children], "the header says so")


def _by_inner_names(grid: Grid) -> Plan | None:
    parents, children = sorted(grid.text_columns, key=lambda at: len(grid.counts(at)))
    inner, above, uses = inner_names(grid, parents, children), grid.counts(parents), grid.counts(children)
    one_tree = len(above) - 1 == len(inner) > 1 and len(above) < len(uses)
    # In a tree the inner concepts have one parent each. In overlapping lists they are just words.
    if (one_tree or levels_by_repeats(grid)) and sum(uses[name] for name in inner) < 1.5 * len(inner):
        return Plan("edges", [parents, children], (), "most parents are also children")
    return None


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    words_in = word_reader(draft, grid, plan.words, plan.categories)
    first, second = plan.categories
    parents = {text: clean_text(text) for text in ("", *grid.counts(first))}
    inner = set(parents.values())
    ids: dict[str, str] = {}
    for row in grid.rows:
        parent, child = parents[cell(row, first)], clean_text(cell(row, second))
        if parent and parent not in ids:
            ids[parent] = draft.child(None, parent)
        above = ids.get(parent)
        if not child:
            draft.add(above, words_in(row))
        elif plan.words or (child in inner and child != parent):
            id = draft.child(None, child)
            draft.add(id, words_in(row))
            if above and above != id:
                draft.link(above, id)
        else:
            draft.add(above, [child])
