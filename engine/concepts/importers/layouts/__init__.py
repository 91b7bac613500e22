"""The layouts of a table, in the order in which they are tried.

Each is a module with `fit(grid, given) -> Plan | None`, which says why the table has this layout, and
`fill(draft, grid, plan)`, which reads it. `given` holds what the user chose.
"""

from ....base.registry import Entry

LAYOUTS = {
    "ids": Entry("Linked by ids", "layouts.ids", "an id, a name, and the ids of its parents or children in each row"),
    "pairs": Entry("Pairs of texts", "layouts.pairs", "a pair of texts in each row"),
    "texts": Entry("Text and label", "layouts.texts", "a text and its label in each row"),
    "flag-rows": Entry("Flags in rows", "layouts.flag_rows", "a word, a category, and yes or no in each row"),
    "flag-columns": Entry("Flags in columns", "layouts.flag_columns", "a column of yes or no for each category"),
    "paths": Entry("Paths", "layouts.paths", "a path from the top category to a word in each row"),
    "edges": Entry("Parent and child", "layouts.edges", "a parent and a child in each row"),
    "long": Entry("Word and category", "layouts.long", "a word and its category in each row"),
    "levels": Entry("Word and levels", "layouts.long", "levels in columns, and a word in each row"),
    "list": Entry("Plain list", "layouts.plain", "a plain list of words"),
    "columns": Entry("A category a column", "layouts.columns", "one category a column"),
    "rows": Entry("A category a row", "layouts.rows", "one category a row"),
}
