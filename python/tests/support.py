import subprocess
import sys
from pathlib import Path
from typing import Any

import lineart

SHEET: dict[str, Any] = {"style": "drafting", "views": ["front", "top"], "with_": "dimension"}


def command(*words: str) -> subprocess.CompletedProcess[bytes]:
    """The plain program."""
    return subprocess.run([Path(sys.executable).with_name("lineart"), *words], capture_output=True)


def module(*words: str, piped: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    line = [sys.executable, "-m", "lineart", *words]
    return subprocess.run(line, input=piped, capture_output=True)


def labels(drawing: lineart.Drawing) -> list[str]:
    return [it["text"] for it in drawing.json["labels"]]


def sizes(drawing: lineart.Drawing) -> list[str]:
    return [it["text"] for it in drawing.json["labels"] if it["layer"] == "dimension"]
