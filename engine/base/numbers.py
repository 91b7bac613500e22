"""Numbers as files and tables want them."""

import math


def finite(value: float) -> float | None:
    """The value, or None in place of NaN and infinity."""
    return value if math.isfinite(value) else None
