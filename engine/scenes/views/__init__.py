"""One module a view: `draw(result)` returns its Scene, and computes nothing."""
