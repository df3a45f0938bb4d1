"""Writes an answer as a recording whose chunks are a real tokenizer's tokens, for `emitgate bench`.

Usage: python benches/record_tokens.py ANSWER > answer.rec. It needs: pip install "tokenizers<1"
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

from tokenizers import Tokenizer

text = Path(sys.argv[1]).read_text("utf-8")
tokens = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").encode(text)
print(json.dumps({"format": "emitgate-recording", "version": 1}))
for start, end in pairwise(sorted({0, len(text), *(start for start, _ in tokens.offsets)})):
    print(json.dumps({"ms": 0, "text": text[start:end]}))
print(json.dumps({"ms": 0, "end": {"stop": "finished", "reason": ""}}))
