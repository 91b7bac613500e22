"""Word lists as people keep them, read into projects."""

from ...base.registry import Entry

IMPORTERS = {
    ".json": Entry("JSON", "importers.documents:read_json", "Lists, nested objects or records."),
    ".jsonl": Entry("JSON Lines", "importers.documents:read_json", "One object a line."),
    ".ndjson": Entry("JSON Lines", "importers.documents:read_json", "One object a line."),
    ".yaml": Entry("YAML", "importers.documents:read_yaml", "Lists, nested objects or records."),
    ".yml": Entry("YAML", "importers.documents:read_yaml", "Lists, nested objects or records."),
    ".csv": Entry("CSV", "importers.sheets:read_delimited", "A table in any layout."),
    ".tsv": Entry("TSV", "importers.sheets:read_delimited", "A table in any layout."),
    ".xlsx": Entry("Excel", "importers.sheets:read_workbook", "A table in any layout."),
    ".txt": Entry("Text", "importers.text:read_outline", "Plain or indented text."),
    ".md": Entry("Text", "importers.text:read_outline", "Headings and bullet lists."),
}
