"""Keeps the frameworks off the network, and gives each test a scripted model."""

import os
import sys
import threading
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))
os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_TELEMETRY="False",
    OTEL_SDK_DISABLED="true",
    ADK_SUPPRESS_EXPERIMENTAL_FEATURE_WARNINGS="true",
    no_proxy="127.0.0.1",
)


@pytest.fixture
def model():
    from vendors import Model

    with Model() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
