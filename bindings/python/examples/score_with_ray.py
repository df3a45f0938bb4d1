"""Scores a JSONL log of answers on Ray: python score_with_ray.py LOG.jsonl, where each record has a "text"."""

import sys
from collections import Counter
from typing import Any

import emitgate
import ray

catalogs = emitgate.Catalogs("ops")


def score(record: dict[str, Any]) -> dict[str, str]:
    report = emitgate.check(record["text"], catalogs)
    return {"verdict": next((fault.code for fault in report.faults if fault.severity == "error"), "pass")}


print(Counter(row["verdict"] for row in ray.data.read_json(sys.argv[1]).map(score).iter_rows()))
