"""The Settings dialog."""

from gui_steps import run_command

from conceptlens.gui.dialogs.settings import SettingsDialog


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


def test_texts_bring_the_chat_settings_and_hide_those_of_words(window):
    dialog = SettingsDialog(window, window.document, window.background)
    dialog.show()
    chat, position, template = dialog.combos["chat"], dialog.combos["position"], dialog.lines["template"]
    assert template.isVisible() and not chat.isVisible()
    dialog.combos["examples"].setCurrentText("As texts")
    assert chat.isVisible() and not (template.isVisible() or position.isVisible())
    chat.setCurrentIndex(1)
    position.setCurrentIndex(1)
    dialog.accept()
    settings = window.document.project.settings
    assert (settings.examples, settings.chat, settings.position) == ("texts", True, "text")
    assert window.pickers.space.findText("Unembedding") < 0
