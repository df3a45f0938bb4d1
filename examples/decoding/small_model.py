"""Asks a small model for screens, free and under the grammar, and checks each answer with the gate.

It needs `emitgate`, `llguidance`, `torch` and `transformers`, and downloads the model:

    python examples/decoding/small_model.py [MODEL]
"""

import copy
import statistics
import sys
import time
from pathlib import Path

import torch
from emitgate import Contract, Gate, check
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer
from llguidance.torch import allocate_token_bitmask, fill_next_token_bitmask
from transformers import AutoModelForCausalLM, AutoTokenizer, Cache, DynamicCache

COMPONENTS = ["Button", "Card", "CheckBox", "Column", "Row", "Text", "TextField"]
MAX_COMPONENTS = 5
MAX_TOKENS = 2000
TEMPERATURE = 0.7


class Model:
    """Reads the system prompt once, and goes on from there for each request."""

    def __init__(self, name: str, system: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.network = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self.system = {"role": "system", "content": system}
        self.start = self.encode([self.system], is_request=False)
        self.cache = DynamicCache()
        self.logits(self.start, self.cache)
        self.mask_seconds: list[float] = []

    def encode(self, chat: list[dict[str, str]], is_request: bool) -> list[int]:
        text = self.tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=is_request)
        return list(self.tokenizer.encode(str(text)))

    def logits(self, tokens: list[int], cache: Cache) -> torch.Tensor:
        with torch.inference_mode():
            output = self.network(torch.tensor([tokens]), cache=cache, logits_to_keep=1)
        logits: torch.Tensor = output.logits[0, -1].clone()
        return logits

    def mask(self, logits: torch.Tensor, matcher: LLMatcher) -> None:
        words = allocate_token_bitmask(1, len(logits))
        start = time.thread_time()
        fill_next_token_bitmask(matcher, words)
        self.mask_seconds.append(time.thread_time() - start)
        bits = (words[0, :, None] >> torch.arange(32)) & 1
        logits[bits.flatten()[: len(logits)] == 0] = -torch.inf

    def answer(self, request: str, matcher: LLMatcher | None) -> str:
        cache = copy.deepcopy(self.cache)
        chat = [self.system, {"role": "user", "content": request}]
        unread = self.encode(chat, is_request=True)[len(self.start) :]
        written: list[int] = []
        # After an error the verdict is settled, so no more is asked for.
        gate = Gate(fail_fast=True)
        while len(written) < MAX_TOKENS and not gate.stopped:
            logits = self.logits(unread, cache)
            if matcher:
                self.mask(logits, matcher)
            token = int(torch.multinomial(torch.softmax(logits / TEMPERATURE, 0), 1))
            if token == self.tokenizer.eos_token_id:
                break
            unread = [token]
            if matcher:
                matcher.consume_token(token)
                # Where the grammar leaves no choice, the model need not be asked.
                unread += matcher.compute_ff_tokens()
                matcher.consume_tokens(unread[1:])
            written += unread
            gate.push(str(self.tokenizer.decode(unread)))
        return str(self.tokenizer.decode(written))


def main(name: str = "HuggingFaceTB/SmolLM2-135M-Instruct") -> None:
    contract = Contract()
    model = Model(name, contract.pack(only=COMPONENTS, for_grammar=True))
    grammar = contract.export("llguidance", only=COMPONENTS, max_components=MAX_COMPONENTS)
    matcher = LLMatcher(from_tokenizer(model.tokenizer), grammar.text)
    requests = Path(__file__).with_name("requests.txt").read_text("utf-8").splitlines()
    for title, constraint in [("under the grammar", matcher), ("free", None)]:
        valid = 0
        for seed, request in enumerate(requests):
            torch.manual_seed(seed)
            answer = model.answer(request, constraint.deep_copy() if constraint else None)
            report = check(answer)
            valid += report.ok and not report.summary.blank_surfaces
            errors = [fault.code for fault in report.faults if fault.severity == "error"]
            print(f"{request} {errors}\n{answer}\n", file=sys.stderr)
        print(f"{title}: {valid} of {len(requests)} answers are valid screens")
    print(
        f"a mask takes {statistics.mean(model.mask_seconds) * 1e6:.0f} µs of CPU, the mean of {len(model.mask_seconds)}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
