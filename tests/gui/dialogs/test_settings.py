"""The Settings dialog."""

from gui_steps import run_command


def test_a_bad_setting_is_explained_and_a_good_one_applied(window, answer):
    def change(dialog):
        dialog.lines["template"].setText("no slot")
        dialog.ok.click()
        assert "exactly once" in dialog.problem.text()
        dialog.lines["template"].setText("A {word}")
        dialog.combos["fit"].setCurrentIndex(1)
        dialog.ok.click()

    answer(change)
    run_command(window, "Edit", "Settings…")
    assert (window.document.project.settings.fit, window.document.project.settings.template) == ("split", "A {word}")
