"""Seeded random walks through a grammar."""

import random

from common import END, TOKENS

QUOTE = ord('"')
# Few letters, so that bindings and data often name the same path.
LETTERS = [*b"ab"]
WORDS = range(256, END)
CLOSERS = [*b"]}"]


def choose(rng, allowed, closing):
    has = set(allowed).__contains__
    if has(END) and rng.random() < 0.3:
        return END
    is_free = len(allowed) > 25
    likely = [
        ([QUOTE], 0.4 if is_free else 0),
        (WORDS, 0.25),
        (LETTERS, 0.8 if is_free else 0),
        (CLOSERS, 0 if len(allowed) > 100 else closing),
        (b",", 0.3),
    ]
    for tokens, chance in likely:
        tokens = [token for token in tokens if has(token)]
        if tokens and rng.random() < chance:
            return rng.choice(tokens)
    return rng.choice(allowed)


def walk(matcher, seed):
    """One sentence. It fails if the grammar comes to a point from which nothing can follow."""
    rng = random.Random(seed)
    matcher = matcher.deep_copy()
    closing = rng.uniform(0.3, 0.8)
    text = bytearray()
    while True:
        forced = matcher.compute_ff_bytes()
        matcher.consume_tokens(list(forced))
        text += forced
        allowed = [token for token, bias in enumerate(matcher.compute_logit_bias()) if bias]
        assert allowed and not matcher.is_error(), (matcher.get_error(), text)
        token = choose(rng, allowed, closing if len(text) < 4000 else 0.95)
        if token == END:
            assert matcher.is_accepting(), text
            return text.decode()
        matcher.consume_token(token)
        text += TOKENS[token]
