"""The entry in the desktop's menu."""

import configparser
import plistlib
import subprocess
import sys

from gui_steps import run_command

from conceptlens.gui.files.desktop import add_to_menu


def test_the_menu_entry_starts_this_installation(window, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "/my $5 100%/python")
    run_command(window, "Help", "Add ConceptLens to the applications menu")
    window.settle()
    entry = configparser.RawConfigParser()
    entry.read(tmp_path / "applications" / "conceptlens.desktop")
    assert entry["Desktop Entry"]["Exec"] == r'"/my \\$5 100%%/python" -P -m conceptlens.main window %f'
    assert "conceptlens.desktop" in window.banners.texts["notice"]


def test_the_bundle_for_a_mac_runs_this_python(tmp_path, monkeypatch):
    (echo := tmp_path / "it's python").symlink_to("/bin/echo")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(echo))
    contents = add_to_menu("darwin") / "Contents"
    script = contents / "MacOS" / plistlib.loads((contents / "Info.plist").read_bytes())["CFBundleExecutable"]
    assert subprocess.check_output(script, text=True) == "-P -m conceptlens.main window\n"
