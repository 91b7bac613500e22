"""Adding a direction to a model's state: where and how much, what it then writes, and how well that worked."""
