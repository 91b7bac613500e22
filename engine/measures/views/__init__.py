"""One module a view: its `Options`, and `measure(study, options)`, which returns frozen plain data."""
