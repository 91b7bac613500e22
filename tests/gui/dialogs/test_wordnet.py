"""Adding a branch of WordNet."""


def test_a_wordnet_subtree_becomes_a_project(qtbot, window, answer, planted):
    def search(dialog):
        dialog.search.setText("vertebrate")
        qtbot.waitUntil(lambda: bool(dialog.project) and dialog.project.name == "vertebrate", timeout=30_000)
        dialog.ok.click()

    answer(search)
    window.files.add_from_wordnet()
    assert "bird.n.01" in window.document.hierarchy.children("vertebrate.n.01")
    assert window.document.project.settings.model == planted and window.isWindowModified()
