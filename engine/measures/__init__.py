"""A project's words in a space, turned into frozen numbers."""
