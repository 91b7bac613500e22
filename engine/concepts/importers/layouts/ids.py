"""A node in each row: its id, its name, and the ids of its parents or of its children, as in AudioSet."""

import re
from collections.abc import Container

from ..draft import Draft
from ..grid import Grid, cell
from ..headers import is_id_header, link_direction
from ..scalars import is_missing
from .plan import Plan


def fit(grid: Grid, given: Plan) -> Plan | None:
    if not (given.layout or given.is_open) or (grid.width > 30 and not given.layout):
        return None
    for id, link in _candidates(grid, given):
        texts = [at for at in grid.text_columns if at not in (id, link) and not is_id_header(grid.heading(at))]
        named = [at for role in ("name", "word", "category") for at in texts if grid.role(at) == role]
        has_ids = is_id_header(grid.heading(id)) or not grid.role(id)
        name = given.words or ((named or texts) if has_ids else [])
        # Children that are listed by name need no ids. Parents that are, are plain edges.
        if name := name or [id] * bool(given.layout or _names_children(grid, link)):
            why = "" if given.layout else f"column “{grid.names[link]}” refers to column “{grid.names[id]}”"
            return Plan("ids", [id, link], name[:1], why, [at for at in grid.having("words") if at != link][:1])
    return None


def _candidates(grid: Grid, given: Plan) -> list[tuple[int, int]]:
    """Pairs of a column of unique ids and a column that refers to them."""
    if len(given.categories) == 2:
        id, link = sorted(given.categories, key=lambda at: not _is_unique(grid, at))
        return [(id, link)]
    columns = range(min(grid.width, 30))
    ids = sorted((at for at in columns if _is_unique(grid, at)), key=lambda at: not is_id_header(grid.heading(at)))
    links = [at for at in columns if link_direction(grid.heading(at))]
    if not links and grid.width in (3, 4):  # any small numbers would pass for references to the rows' numbers
        ids, links = [at for at in ids if at in grid.text_columns or given.layout], list(columns)
    return [(id, link) for id in ids for link in links if id != link and _refers(grid, link, id)]


def _is_unique(grid: Grid, column: int) -> bool:
    return len(grid.counts(column)) == len(grid.rows)


def _references(text: str, ids: Container[str]) -> list[str]:
    if not text or text in ids:
        return [text] * bool(text)
    parts = [part.strip(" []'\"") for part in re.split(r"[,;|\n]", text)]
    parts = [each for part in parts for each in ([part] if part in ids else part.split())]
    whole = [part.removesuffix(".0") for part in parts]  # pandas writes a column of integers with gaps so
    return [part for part in whole if part in ids or not (is_missing(part) or part in ("0", "-1"))]


def _refers(grid: Grid, link: int, id: int) -> bool:
    ids = grid.counts(id)
    sample = grid.rows[:: len(grid.rows) // 2000 + 1]
    found = [each in ids and each != row[id] for row in sample for each in _references(cell(row, link), ids)]
    return sum(found) >= max(1, (0.5 if link_direction(grid.heading(link)) else 0.8) * len(found))


def _names_children(grid: Grid, link: int) -> bool:
    return link_direction(grid.heading(link)) == "children"


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    (id, link), (name,) = plan.categories, plan.words
    names = {key: cell(row, name) or key for row in grid.rows if (key := cell(row, id))}
    edges = [
        (other, key) for row in grid.rows if (key := cell(row, id)) for other in _references(cell(row, link), names)
    ]
    # Without a telling header: a parent is named by several rows, and a child by one.
    listed_once = not link_direction(grid.heading(link)) and len({other for other, _ in edges}) > len(
        {key for _, key in edges}
    )
    if _names_children(grid, link) or listed_once:
        edges = [(key, other) for other, key in edges]
        if name == id:  # a child with no row of its own still has its name
            names |= {child: child for _, child in edges}
    words = {cell(row, id): re.split(r"\s*[,;|\n]\s*", cell(row, at)) for at in plan.others for row in grid.rows}
    draft.add_tree(names, edges, {key: listed for key, listed in words.items() if any(listed)})
