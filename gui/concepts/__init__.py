"""The tree of concepts, and the editor of their words."""
