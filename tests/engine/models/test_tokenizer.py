"""The tokenizer of an unembedding: where it runs, and the files that it is read from."""

import base64
import gc
import json
import multiprocessing
import subprocess
import sys

import psutil
import pytest
import sentencepiece
import torch
import toys

from conceptlens.engine import InputError, Session, Settings, Task
from conceptlens.engine.models.tokenizer import WordTokenizer, tokenizers_in_children


def open_space(folder, layer=None):
    return Session("cpu").space(Settings(model=str(folder), layer=layer).space, Task())


def joy(space):
    return space.match(["joy"], "exact", Task())["joy"]


def test_a_script_starts_no_process(tiny_llama):
    before, space = set(psutil.Process().children()), open_space(tiny_llama)
    assert joy(space).labels == ("joy",) and set(psutil.Process().children()) <= before


def test_the_windows_child_is_started_again_and_ends_with_its_space(tiny_llama):
    before = set(multiprocessing.active_children())
    with tokenizers_in_children():
        space = open_space(tiny_llama)
        (first,) = set(multiprocessing.active_children()) - before
        first.kill()
        assert joy(space).labels == ("joy",)
        (second,) = set(multiprocessing.active_children()) - before - {first}
        del space
        gc.collect()
        assert multiprocessing.connection.wait([second.sentinel], 20)
        with pytest.raises(InputError, match="tokenizer of broken cannot be read"):
            WordTokenizer("broken", b"{".strip, {})


def test_the_child_ends_when_the_window_is_killed(tiny_llama):
    program = f"""
import os, pathlib
from conceptlens.engine.models.tokenizer import *
with tokenizers_in_children():
    kept = WordTokenizer("tiny", pathlib.Path({tiny_llama!r}, "tokenizer.json").read_bytes, {{}})
    print(kept.size, flush=True)
    os._exit(0)"""
    # The output ends only when the child, which shares it, has ended.
    assert int(subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=30).stdout) > 1000


def save_sentencepiece(folder):
    with (folder / "tokenizer.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"The joy {word}" for word in toys.ordinary_words()),
            model_writer=file, model_type="bpe", vocab_size=len(toys.tokenizer()), byte_fallback=True, minloglevel=2,
        )  # fmt: skip
    return sentencepiece.SentencePieceProcessor(model_file=str(folder / "tokenizer.model")).piece_to_id("▁joy")


def save_tekken(folder):
    pieces = [bytes([byte]) for byte in range(256)] + [b" j", b" jo", b" joy"]
    pieces += [bytes([first, second]) for first in range(128, 256) for second in range(128, 256)]
    specials, size = ["<unk>", "<s>", "</s>"], len(toys.tokenizer())
    content = {
        "config": {
            "pattern": r" ?\p{L}+|\s+|.",
            "default_vocab_size": size,
            "default_num_special_tokens": 3,
            "version": "v7",
        },
        "vocab": [{"rank": rank, "token_bytes": base64.b64encode(piece).decode()} for rank, piece in enumerate(pieces)],
        "special_tokens": [{"rank": rank, "token_str": text, "is_control": True} for rank, text in enumerate(specials)],
    }
    (folder / "tekken.json").write_text(json.dumps(content))
    return len(specials) + pieces.index(b" joy")


@pytest.mark.parametrize(("family", "save"), [("llama", save_sentencepiece), ("mistral", save_tekken)])
def test_a_tokenizer_given_only_in_its_makers_format(tmp_path, hub, family, save):
    (model := toys.make_model(family)).save_pretrained(folder := tmp_path / "model")
    token = save(folder)
    hub.publish("lab/native", folder)
    space = open_space("lab/native")
    assert joy(space).word.tokens == (token,)
    assert torch.equal(space.matrix[token], model.lm_head.weight[token])
    assert toys.load("lab/native").tokenizer.encode("The joy").ids[-1] == token
