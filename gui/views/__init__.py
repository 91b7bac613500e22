"""The canvas, its table and options, and the choice of view and space."""
