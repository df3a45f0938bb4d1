"""Builds the wheel with maturin, and puts the `emitgate` command in it.

maturin builds a library or a program, and not both. So the command is built first, into the wheel's data folder.
"""

import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import (  # noqa: F401
    build_editable,
    build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_wheel,
)

# maturin takes this folder, which is named after the module, if it is there.
DATA = Path("emitgate._native.data")


def build_command(profile: str) -> str:
    """Gives the path of the program."""
    arguments = ["--package", "emitgate", "--bin", "emitgate", "--profile", profile]
    command = ["cargo", "build", *arguments, "--message-format", "json-render-diagnostics"]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    programs: list[str | None] = [json.loads(line).get("executable") for line in printed.splitlines()]
    return next(program for program in programs if program)


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    arguments = maturin.get_maturin_pep517_args(config_settings)
    profile = arguments[arguments.index("--profile") + 1] if "--profile" in arguments else "release"
    scripts = DATA / "scripts"
    scripts.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(build_command(profile), scripts)
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    finally:
        shutil.rmtree(DATA)
