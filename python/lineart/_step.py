"""Turns STEP into a mesh that the program reads."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from ._program import Error

_HEAD = 4096


def is_step(data: bytes) -> bool:
    """By content, as the program tells its formats."""
    return data[:_HEAD].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"ISO-10303-21")


def is_step_file(path: str) -> bool:
    """A pipe can be read only once, and the program says best why a file cannot be read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return is_step(file.read(_HEAD))


def meshed(step: bytes, name: str) -> bytes:
    if not (find_spec("cascadio") and find_spec("numpy")):
        raise Error(f"{name}: it is STEP, which needs an extra: run `pip install 'lineart[step]'`")
    with TemporaryDirectory(prefix="lineart-") as folder:
        mesh = Path(folder, "mesh")
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("_mesher.py"), mesh],
            input=step,
            capture_output=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            check=False,
        )
        if done.returncode != 0:
            said = done.stderr.decode(errors="replace").splitlines() or ["Open CASCADE stopped"]
            raise Error(f"{name}: cannot read it as STEP: {said[-1]}")
        return mesh.read_bytes()
