"""Word lists as people keep them, read into projects."""

from ...base.registry import Entry

IMPORTERS = {
    ".json": Entry("JSON", "documents:read_json", "Lists, nested objects or records."),
    ".jsonl": Entry("JSON Lines", "documents:read_json", "One object a line."),
    ".ndjson": Entry("JSON Lines", "documents:read_json", "One object a line."),
    ".yaml": Entry("YAML", "documents:read_yaml", "Lists, nested objects or records."),
    ".yml": Entry("YAML", "documents:read_yaml", "Lists, nested objects or records."),
    ".csv": Entry("CSV", "sheets:read_delimited", "A table in any layout."),
    ".tsv": Entry("TSV", "sheets:read_delimited", "A table in any layout."),
    ".xlsx": Entry("Excel", "workbook:read_workbook", "A table, or a sheet for each category."),
    ".txt": Entry("Text", "text:read_outline", "Plain or indented text."),
    ".md": Entry("Text", "text:read_outline", "Headings and bullet lists."),
    ".dic": Entry("LIWC dictionary", "dictionary:read_dictionary", "Numbered categories, words and stems."),
    ".obo": Entry("OBO", "ontology:read_obo", "An ontology's terms and their is_a links."),
}
