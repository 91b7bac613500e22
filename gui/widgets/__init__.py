"""The look, the layout and the table that the rest of the window shares."""
