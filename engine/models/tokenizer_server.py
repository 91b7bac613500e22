"""The program that `TokenizerProcess` runs. It answers one request after another, until its input ends."""

import marshal
import os
import signal
import sys
from contextlib import suppress
from typing import Any, BinaryIO

ANCHOR = "a"
"""A word is read after this one, where it starts a word in any tokenizer."""


def send(pipe: Any, message: Any) -> None:
    marshal.dump(marshal.dumps(message), pipe)  # as bytes, which are read in one call
    pipe.flush()


def receive(pipe: Any) -> Any:
    return marshal.loads(marshal.load(pipe))


class _Server:
    def load(self, definition: bytes, added: dict[int, tuple[str, bool]]) -> dict[str, Any]:
        from tokenizers import AddedToken, Tokenizer

        self._tokenizer = tokenizer = Tokenizer.from_buffer(definition)
        missing = (token for id, token in sorted(added.items()) if not tokenizer.id_to_token(id))
        tokenizer.add_tokens([AddedToken(content, special=special) for content, special in missing])
        tokenizer.no_padding()
        tokenizer.no_truncation()
        extra, unknown = tokenizer.get_added_tokens_decoder(), getattr(tokenizer.model, "unk_token", None)
        return {
            "size": max(tokenizer.get_vocab_size(), max(extra, default=0) + 1),
            "added": set(extra),
            "special": {id for id, token in extra.items() if token.special}
            | {unknown and tokenizer.token_to_id(unknown)},
        }

    def encode(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def labels(self, start: int, stop: int) -> list[str]:
        anchor = self.encode([ANCHOR])[0]
        skip = len(self._tokenizer.decode(anchor, skip_special_tokens=False))
        texts = self._tokenizer.decode_batch([[*anchor, id] for id in range(start, stop)], skip_special_tokens=False)
        return [text[skip:] for text in texts]

    def definition(self) -> bytes:
        return self._tokenizer.to_str().encode()


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    server = _Server()
    while True:
        name, *arguments = receive(requests)
        answer: tuple[Any, str | None]
        try:
            answer = getattr(server, name)(*arguments), None
        except Exception as error:  # tokenizers raises nothing more specific
            answer = None, "out of memory" if isinstance(error, MemoryError) else str(error)
        send(answers, answer)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # an interrupt in a notebook is not the end of its spaces
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the library prints remarks there, which are no answers
    with suppress(EOFError, OSError):
        serve(sys.stdin.buffer, answers)
    os._exit(0)
