"""The command, the corpus, and llguidance over a vocabulary of bytes."""

import json
import os
import subprocess
from pathlib import Path

from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

ROOT = Path(__file__).parents[2]
COMMAND = os.environ.get("EMITGATE") or ROOT / "target/debug/emitgate"
CORPUS = Path(os.environ["EMITGATE_CORPUS"])

# Besides the bytes there are words that a walk would never spell, and that the gate has rules on.
WORDS = ["javascript:", " JavaScript\\n:", "data:text/html", "constructor", "__proto__", "${", "path", "call", "url"]
TOKENS = [bytes([byte]) for byte in range(256)] + [word.encode() for word in WORDS] + [b"\xff<end>"]
END = len(TOKENS) - 1


class Bytes:
    tokens = TOKENS
    eos_token_id = END
    bos_token_id = None
    special_token_ids = (END,)

    def __call__(self, text):
        return list(text.encode() if isinstance(text, str) else text)


TOKENIZER = LLTokenizer(TokenizerWrapper(Bytes()))


def emitgate(*arguments, check=True):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=check).stdout


def matcher_of(grammar):
    matcher = LLMatcher(TOKENIZER, grammar, log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher


def takes(matcher, text):
    matcher = matcher.deep_copy()
    tokens = list(text.encode())
    return matcher.try_consume_tokens(tokens) == len(tokens) and matcher.is_accepting()


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def examples(folder):
    """The messages of each official example, by its name."""
    paths = sorted((CORPUS / "spec" / folder / "examples").glob("*.json"))
    return {path.stem: json.loads(path.read_text("utf-8"))["messages"] for path in paths}
