"""The entry point: the window, or one of the commands."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from conceptlens.engine.base.errors import InputError
from conceptlens.engine.base.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from conceptlens.engine.terminal.commands import analyse, parse
from conceptlens.engine.terminal.flags import settings_from


def window(flags: Namespace) -> None:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform in ("win32", "darwin") or has_display:
        from conceptlens.gui.app import run_window

        run_window(flags.file, flags.device, settings_from(flags))
        return
    defaults = parse(["analyse", "everyday"])
    analyse.run(Namespace(**vars(defaults) | {name: value for name, value in vars(flags).items() if value is not None}))
    print("\nThere is no display, so the window did not open. To get it, run this on a desktop, or over `ssh -X`.")


def main(arguments: Sequence[str]) -> int:
    try:
        flags = parse(arguments)
        return (flags.run or window)(flags) or 0
    except InputError as error:
        print(f"conceptlens: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print(f"conceptlens: {OUT_OF_MEMORY}", file=sys.stderr)
        return 2


def run() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    gc.set_threshold(700_000, 50, 50)  # otherwise a quarter of torch's import goes on finding no garbage
    if Path("/sys/kernel/mm/transparent_hugepage").is_dir():
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch's switch; it halves the time in page faults
    try:
        status = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        status = 1
    sys.stderr.flush()
    # Every file is closed by now. A normal exit would spend half a second unloading torch, and would
    # abort if a cancelled thread were still inside it.
    os._exit(status)


def run_window() -> NoReturn:
    """For the launcher, which on Windows has no console and so no streams for the libraries to write to."""
    sys.stdout, sys.stderr = (stream or Path(os.devnull).open("w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    sys.argv.insert(1, "window")
    run()


if __name__ == "__main__":
    run()
