"""The Python API. Wherever a project is wanted, a path, an example's name or a dict of word lists will do."""
