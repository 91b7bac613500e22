"""ConceptLens in the desktop's menu of applications, for this user and this installation."""

import plistlib
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QFile, QStandardPaths

from ...engine.base.errors import InputError, explaining_os_errors
from ...engine.base.files import write_bytes, write_text
from ...engine.base.shipped import RESOURCES

_LAUNCHER = "conceptlens-window"


def add_to_menu(platform: str = sys.platform) -> Path:
    """Write the entry, in place of any earlier one, and return where it is."""
    with explaining_os_errors("add ConceptLens to the menu of applications"):
        return {"win32": _start_menu_link, "darwin": _bundle}.get(platform, _desktop_entry)()


def _desktop_entry() -> Path:
    # The Desktop Entry format unescapes twice: once as a string, and once as a quoted argument.
    python = "".join({"\\": "\\" * 4, "%": "%%"}.get(sign, "\\\\" * (sign in '"`$') + sign) for sign in sys.executable)
    lines = (
        "[Desktop Entry]",
        "Type=Application",
        "Name=ConceptLens",
        "Comment=See how far a language model represents a hierarchy of concepts",
        f'Exec="{python}" -P -m conceptlens.main window %f',
        f"Icon={RESOURCES / 'icon.svg'}",
        "Terminal=false",
        "Categories=Science;",
        "StartupWMClass=conceptlens",
    )
    (folder := user_data_path("applications")).mkdir(parents=True, exist_ok=True)
    write_text(entry := folder / "conceptlens.desktop", "\n".join(lines) + "\n")
    return entry


def _bundle() -> Path:
    bundle = Path.home() / "Applications" / "ConceptLens.app"
    (script := bundle / "Contents" / "MacOS" / "ConceptLens").parent.mkdir(parents=True, exist_ok=True)
    write_text(script, f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m conceptlens.main window\n")
    script.chmod(0o755)
    about = {"CFBundleName": "ConceptLens", "CFBundleExecutable": script.name, "CFBundlePackageType": "APPL"}
    write_bytes(bundle / "Contents" / "Info.plist", plistlib.dumps(about))
    return bundle


def _start_menu_link() -> Path:
    launcher = shutil.which(_LAUNCHER, path=sysconfig.get_path("scripts")) or shutil.which(_LAUNCHER)
    link = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation), "ConceptLens.lnk"
    )
    if not launcher:
        raise InputError(f"The launcher {_LAUNCHER} is not installed. Install ConceptLens with pip, and try again.")
    link.unlink(missing_ok=True)
    if not QFile.link(launcher, str(link)):
        raise InputError(f"Cannot write {link}. Make a shortcut to {launcher} instead.")
    return link
