from conceptlens.engine.terminal.output import print_table


def test_columns_align_around_wide_characters_and_cells_of_several_lines(capsys):
    print_table(("word", "n"), iter([("猫 [b]", -0.0001), ("a\nb", None)]))
    assert capsys.readouterr().out.splitlines() == ["word    n    ", "猫 [b]  0.000", "a            ", "b            "]
