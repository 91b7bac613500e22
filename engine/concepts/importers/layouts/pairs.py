"""Two texts in each row that differ in one respect, as steering vectors are made from. A pair is never split."""

from ...examples import Example
from ..details import detail_reader
from ..draft import Draft
from ..grid import Grid, cell
from ..headers import side_of
from .plan import Plan

_SPEAKERS = ("User: ", "System: ")


def fit(grid: Grid, given: Plan) -> Plan | None:
    if given.categories:
        return None
    free = given.words or grid.text_columns
    sides = [[at for at in free if side_of(grid.heading(at)) == side] for side in ("positive", "negative")]
    named = [*sides[0], *sides[1]] if len(sides[0]) == len(sides[1]) == 1 else []
    pair = named or given.words or grid.prose_columns or free
    prompt = [at for at in grid.having("text") if at not in pair][:1] if named else []
    if len(pair) != 2:
        return None
    if given.layout:
        return Plan("pairs", (), pair, others=prompt)
    if not (prompt or set(pair) <= set(grid.prose_columns)):
        return None
    if named:
        return Plan("pairs", (), pair, "the header says so", prompt)
    # A prompt and its answer are no pair, nor are two lists of unequal length.
    alone = len(free) == 2 and not (grid.flag_columns or any(grid.role(at) or grid.repeats(at) for at in pair))
    whole = all(len(grid.values(at)) == len(grid.rows) for at in pair)
    return Plan("pairs", (), pair, "each row has two sentences") if alone and whole else None


def fill(draft: Draft, grid: Grid, plan: Plan) -> None:
    names = [grid.names[at] for at in plan.words]
    are_sides = not grid.has_header or all(map(side_of, names))
    ids = [draft.child(None, name) for name in (("positive", "negative") if are_sides else names)]
    if are_sides and names != ids:
        draft.notes.append(f"Column “{names[0]}” is positive, and column “{names[1]}” is negative.")
    if plan.others:
        draft.notes.append(f"Each text starts with its row's “{grid.names[plan.others[0]]}”.")
    detailed = detail_reader(draft, grid, plan)
    groups: dict[str, str] = {}
    for number, row in enumerate(grid.rows, 1):
        prompt = cell(row, plan.others[0]) if plan.others else ""
        texts = {id: _continued(prompt, cell(row, at)) for id, at in zip(ids, plan.words) if cell(row, at)}
        # Pairs that share a text are held out together.
        group = next((groups[text] for text in texts.values() if text in groups), f"{draft.name} {number}")
        for id, text in texts.items():
            groups.setdefault(text, group)
            example = detailed(text, row) if detailed else Example(text)
            draft.add(id, [example._replace(group=example.group or group)])


def _continued(prompt: str, answer: str) -> str:
    if answer.startswith(_SPEAKERS) or answer.startswith(prompt):  # it is whole already
        return answer
    if answer.startswith("Assistant: "):
        return f"{'' if prompt.startswith(_SPEAKERS) else 'User: '}{prompt}\n{answer}"
    return f"{prompt} {answer}"
