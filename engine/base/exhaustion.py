"""Running out of memory, which each library reports in its own way."""

import errno

OUT_OF_MEMORY = (
    "There is not enough memory. Close other programs, raise any limit on memory, or choose a smaller model."
)
_SIGNS = (
    "out of memory", "allocate memory", "not enough memory", "alloc_failed", "bad_alloc", "memory allocation",
    "can't start new thread", "failed to map segment", "paging file is too small",
)  # fmt: skip


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether this error, or one that caused it, is for want of memory on any device."""
    if error is None:
        return False
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    from_a_library = isinstance(error, RuntimeError | OSError | ImportError)
    return (from_a_library and any(sign in str(error).lower() for sign in _SIGNS)) or is_out_of_memory(error.__cause__)
