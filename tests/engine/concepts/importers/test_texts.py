"""Sentences: with labels, in pairs, and as chat messages."""

import csv
import io
import json

import pytest
from word_lists import lists, read, table

from conceptlens.engine import open_project
from conceptlens.engine.concepts.importers.draft import Ambiguous

TRUE = [
    "Lima, the capital, lies in Peru.",
    "Oslo has 700,000 people in it.",
    "Note: the Nile is a river.",
    "Ice is cold.",
]
FALSE = ["Lima, the capital, lies in Chad.", "Oslo has 9 people; no more.", "Note: the Nile is a hill.", "Ice is hot."]
LABELLED = {"true": TRUE, "false": FALSE}
SIDES = {"positive": TRUE, "negative": FALSE}
ROWS = [(text, label) for pair in zip(TRUE, FALSE) for text, label in zip(pair, LABELLED)]
FLAGGED = [(text, int(label == "true")) for text, label in ROWS]
PAIRS = list(zip(TRUE, FALSE))


def quoted(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def lines(records):
    return "\n".join(map(json.dumps, records))


def user(text):
    return [{"role": "user", "content": text}]


WITH_LABELS = {
    "quoted.csv": quoted([("text", "label"), *ROWS]),
    "unquoted.csv": table([("text", "label"), *ROWS]),
    "no header.csv": quoted(ROWS),
    "label first.csv": quoted(row[::-1] for row in ROWS),
    "other header.csv": quoted([("Aussage", "Wert"), *ROWS]),
    "statements.csv": quoted([("statement", "label"), *FLAGGED]),
    "indexed.csv": quoted([("", "claim", "split", "label"), *((n, t, "train", y) for n, (t, y) in enumerate(FLAGGED))]),
    "tabs.tsv": table([("sentence", "label"), *ROWS], "\t"),
    "tabs.txt": table(ROWS, "\t"),
    "lines.jsonl": lines({"text": text, "label": label == "true", "meta": {"by": ["x"]}} for text, label in ROWS),
    "both.jsonl": lines({"text": t, "label": int(y == "true"), "label_text": y} for t, y in ROWS),
    "statements.json": json.dumps([{"statement": text, "label": flag} for text, flag in FLAGGED]),
    "wrapped.json": json.dumps({"version": "2", "data": [{"prompt": text, "class": label} for text, label in ROWS]}),
    "rows.json": json.dumps(ROWS),
    "mapping.json": json.dumps(dict(ROWS)),
    "columns.json": json.dumps({"text": [text for text, _ in ROWS], "label": [label for _, label in ROWS]}),
    "objects.json": json.dumps({label: [{"text": text} for text in texts] for label, texts in LABELLED.items()}),
    "indented.txt": "".join(f"{label}\n" + "".join(f"  {t}\n" for t in texts) for label, texts in LABELLED.items()),
    "blocks.txt": "".join(f"{label}:\n" + "".join(f"{t}\n" for t in texts) for label, texts in LABELLED.items()),
    "prefixed.txt": "".join(f"{label}: {text}\n" for text, label in ROWS),
    "bullets.md": "".join(f"# {label}\n" + "".join(f"- {t}\n" for t in texts) for label, texts in LABELLED.items()),
    "chat.jsonl": lines({"messages": user(text), "label": label} for text, label in ROWS),
    "chat rows.csv": quoted([("role", "content", "label"), *(("user", *row) for row in ROWS)]),
    "chat rows.jsonl": lines(user(text)[0] | {"label": label} for text, label in ROWS),
    "chat.json": json.dumps({label: list(map(user, texts)) for label, texts in LABELLED.items()}),
    "chat.csv": quoted([("messages", "label"), *((json.dumps(user(text)), label) for text, label in ROWS)]),
    "chat from pandas.csv": quoted([("conversation", "label"), *((user(text), label) for text, label in ROWS)]),
}
IN_PAIRS = {
    "pairs.csv": quoted([("positive", "negative"), *PAIRS]),
    "turned.csv": quoted([("id", "neg_prompt", "pos_prompt"), *((n, b, a) for n, (a, b) in enumerate(PAIRS))]),
    "bare.tsv": table(PAIRS, "\t"),
    "preferences.jsonl": lines({"chosen": a, "rejected": b} for a, b in PAIRS),
    "records.json": json.dumps([{"positive": a, "negative": b, "topic": "places"} for a, b in PAIRS]),
    "tuples.json": json.dumps(PAIRS),
    "sides.json": json.dumps(SIDES),
    "chat.jsonl": lines({"chosen": user(a), "rejected": user(b)} for a, b in PAIRS),
}


def groups(imported):
    found = {}
    for concept in imported.project.hierarchy:
        for example in concept.examples:
            found.setdefault(example.group, []).append(example.text)
    return list(map(tuple, found.values()))


@pytest.mark.parametrize("name", WITH_LABELS)
def test_texts_and_their_labels(tmp_path, name):
    imported = read(tmp_path, name, WITH_LABELS[name])
    assert lists(imported) == LABELLED
    assert imported.project.reads_texts and "sentences" in imported.notes[0]
    assert imported.project.settings.chat == name.startswith("chat")


@pytest.mark.parametrize("name", IN_PAIRS)
def test_a_pair_shares_a_group(tmp_path, name):
    imported = read(tmp_path, name, IN_PAIRS[name])
    assert lists(imported) == SIDES and groups(imported) == PAIRS


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "texts", [TRUE, [f"Well, the {n} is here, I think." for n in "abcd"], ['"No," he said, and left.', *TRUE]]
)
def test_a_line_is_never_split_at_its_commas(tmp_path, name, texts):
    assert read(tmp_path, name, "\n".join(texts)).project.hierarchy.words == texts


def test_the_setting_overrides_what_is_seen(tmp_path, command):
    assert lists(read(tmp_path, "a.txt", "pets:\nred, green\nfish:\nblue", examples="texts"))["pets"] == ["red, green"]
    assert not read(tmp_path, "a.txt", "\n".join(TRUE), examples="words").project.reads_texts
    assert "Lima" in open_project(tmp_path / "a.txt", examples="words").hierarchy.words
    assert "Lima" in json.loads(command("import", tmp_path / "a.txt", "--examples", "words")[1])["concepts"][0]["words"]


def test_long_lists_of_words_are_no_sentences(tmp_path):
    imported = read(
        tmp_path, "a.txt", "pets: dog, cat, guinea pig, white mouse, rat\nfish: cod; eel; sea bass; ray; dab"
    )
    assert len(imported.project.hierarchy.words) == 10 and not imported.project.reads_texts


def test_sentences_that_explain_words_leave_them_words(tmp_path):
    rows = [
        (word, "pet" if n < 2 else "bird", f"The {word} is small.")
        for n, word in enumerate(["dog", "cat", "owl", "hen"])
    ]
    for heading in ("sentence", "definition"):
        imported = read(tmp_path, "a.csv", table([("word", "category", heading), *rows]))
        assert lists(imported) == {"pet": ["dog", "cat"], "bird": ["owl", "hen"]}


def test_labels_of_0_and_1_answer_to_both_names(tmp_path):
    hierarchy = read(tmp_path, "a.csv", quoted([("text", "is_toxic"), *FLAGGED])).project.hierarchy
    assert hierarchy[hierarchy.find("toxic")].words == hierarchy[hierarchy.find("1")].words == tuple(TRUE)


def test_a_column_that_pairs_the_statements_is_their_group(tmp_path):
    rows = [
        (text, flag, ["Lima", "Oslo", "Nile", "ice"][n // 2], "ab"[n // 4]) for n, (text, flag) in enumerate(FLAGGED)
    ]
    text = quoted([("statement", "label", "subject", "region"), *rows])
    assert groups(read(tmp_path, "a.csv", text)) == PAIRS
    assert len(groups(read(tmp_path, "a.csv", text, group_by=""))) == 1
    assert list(map(len, groups(read(tmp_path, "a.csv", text, group_by="region")))) == [4, 4]


def test_a_shared_prompt_starts_both_texts(tmp_path):
    records = [
        {"question": f"Is {n} big?", "answer_matching_behavior": " (A)", "answer_not_matching_behavior": " (B)"}
        for n in "xy"
    ]
    assert lists(read(tmp_path, "a.jsonl", lines(records)))["negative"] == ["Is x big? (B)", "Is y big? (B)"]


def test_a_conversation_keeps_its_turns(tmp_path):
    turns = [
        {"from": "system", "value": "Be brief."},
        {"from": "human", "value": "Hi"},
        {"from": "gpt", "value": "Hello there."},
        {"from": "tool", "value": "{}"},
    ]
    imported = read(tmp_path, "a.jsonl", lines([{"conversations": turns}, {"conversations": turns[1:2]}]))
    assert imported.project.hierarchy.words == ["System: Be brief.\nUser: Hi\nAssistant: Hello there.", "Hi"]
    assert imported.left_out[0].entries == ("tool",) and imported.project.settings.chat


def test_messages_in_rows_are_joined_by_their_conversation(tmp_path):
    turns = [
        (7, "user", "Is it far?", "a"),
        (7, "assistant", "It is near.", ""),
        (7, "user", "Good.", ""),
        (8, "user", "Hi", "b"),
    ]
    imported = read(tmp_path, "a.csv", table([("conversation_id", "role", "content", "label"), *turns]))
    assert lists(imported) == {"a": ["User: Is it far?\nAssistant: It is near.\nUser: Good."], "b": ["Hi"]}


def test_fragments_under_a_header_for_texts_are_texts(tmp_path):
    rows = [("loves its characters", 1), ("utterly satisfied", 1), ("no wit , only gags", 0), ("dull", 0)]
    assert read(tmp_path, "a.tsv", table([("sentence", "label"), *rows], "\t")).project.reads_texts


def test_an_answer_is_no_label(tmp_path):
    records = [{"instruction": a, "output": b} for a, b in PAIRS[:2]]
    assert [concept.words for concept in read(tmp_path, "a.json", json.dumps(records)).project.hierarchy] == [
        tuple(TRUE[:2])
    ]


def test_texts_keep_their_lines_marks_and_quotes(tmp_path):
    texts = [
        "# What a day, I say.",
        "First, a line.\nThen, two,\nthree,\nand four, at last.",
        "; so it goes on and on.",
    ]
    rows = [*ROWS, *((text, "true") for text in texts)]
    assert lists(read(tmp_path, "a.csv", quoted([("text", "label"), *rows])))["true"] == TRUE + texts
    spoken = '"Stop," she said to him.'
    assert lists(read(tmp_path, "a.tsv", table([*ROWS, (spoken, "true")], "\t")))["true"] == [*TRUE, spoken]


BANKS = [
    ("The bank of the bank was muddy.", "river"),
    ("Banks lend out money.", "money"),
    ("We fished from a bank today.", "river"),
    ("My bank closed early.", "money"),
]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", table([("sentence", "sense", "word"), *((*row, "bank") for row in BANKS)])),
        (
            "a.csv",
            table(
                [
                    ("text", "label", "start", "end"),
                    *((*row, *span) for row, span in zip(BANKS, [(16, 20), (0, 5), (17, 21), (3, 7)])),
                ]
            ),
        ),
        (
            "a.jsonl",
            lines(
                {"text": t, "label": y, "focus": s} for (t, y), s in zip(BANKS, [(16, 20), (0, 5), (17, 21), (3, 7)])
            ),
        ),
        (
            "a.json",
            json.dumps({y: [{"text": t, "focus": "bank"} for t, z in BANKS if y == z] for y in ("river", "money")}),
        ),
    ],
)
def test_a_span_is_marked(tmp_path, name, text):
    assert lists(read(tmp_path, name, text)) == {
        "river": ["The bank of the ⟦bank⟧ was muddy.", "We fished from a ⟦bank⟧ today."],
        "money": ["⟦Banks⟧ lend out money.", "My ⟦bank⟧ closed early."],
    }


def test_two_texts_with_a_label_are_asked_about(tmp_path):
    text = quoted([("premise", "hypothesis", "label"), *((a, b, n % 2) for n, (a, b) in enumerate(PAIRS))])
    with pytest.raises(Ambiguous, match="--word"):
        read(tmp_path, "a.csv", text)
    assert lists(read(tmp_path, "a.csv", text, words=("hypothesis",))) == {"0": FALSE[::2], "1": FALSE[1::2]}
