"""The list of cached models."""

from gui_steps import run_command


def test_it_lists_the_model_in_use(window, answer):
    def read(dialog):
        window.settle()
        assert any("planted" in dialog.list.topLevelItem(row).text(0) for row in range(dialog.list.topLevelItemCount()))
        dialog.reject()

    answer(read)
    run_command(window, "File", "Cached models…")
