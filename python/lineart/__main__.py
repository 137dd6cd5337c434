"""`python -m lineart` is the program, with STEP files meshed on their way to it."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from functools import cache

from ._models import StandIns, source, stand_ins
from ._program import Error, program
from ._step import is_step_file


def _meanings(command: str, words: list[str]) -> Iterator[tuple[str | None, str, str]]:
    """For each word: the flag whose value it holds, `""` for an input, or `None` for neither; then
    the word in two, with that value last. The program's help says which flags take one."""
    manual = subprocess.run([program(), command, "--help"], capture_output=True, check=True).stdout
    valued = re.findall(r"^ +(?:-\w, )?(--[\w-]+) <", manual.decode(), flags=re.MULTILINE)
    waiting = None
    for index, word in enumerate(words):
        # The one short flag with a value may end a cluster, as in `-qo`.
        short = re.fullmatch(r"(-[a-z]*?o=?)(.*)", word, flags=re.DOTALL)
        flag, equals, value = word.partition("=")
        if waiting or word == "-" or not word.startswith("-"):
            yield waiting or "", "", word
            waiting = None
        elif word == "--":
            yield None, word, ""
            yield from (("", "", rest) for rest in words[index + 1 :])
            return
        elif short and short[2]:
            yield "--output", short[1], short[2]
        elif equals:
            yield flag, flag + equals, value
        else:
            waiting = "--output" if short else word if word in valued else None
            yield None, word, ""


def _run(command: str, words: list[str], files: StandIns) -> int:
    # A file that is named twice is still one file.
    mesh = cache(source)
    arguments, outputs, piped = [], [], None
    unmeshed: dict[str, str] = {}
    for flag, start, value in _meanings(command, words):
        if flag == "--output":
            outputs.append(value)
        elif flag == "" and value == "-" and piped is None and not sys.stdin.isatty():
            piped = source(sys.stdin.buffer.read()).data
        if flag in ("", "--add") and is_step_file(value):
            try:
                value = files.path(mesh(value))
            except Error as error:
                # The program refuses it in its turn, and goes on with the rest of a batch.
                unmeshed[value] = str(error)
        arguments.append(start + value)
    for output in outputs:
        files.spare(output, os.curdir)
    # Progress shows only on a terminal, so messages are caught only if they may need rewording.
    stderr = None if arguments == words and not unmeshed else subprocess.PIPE
    done = subprocess.run([program(), command, *arguments], input=piped, stderr=stderr, check=False)
    for line in files.reworded(done.stderr or b"").splitlines():
        for path, why in unmeshed.items():
            start, refusal, _ = line.partition(f" {path}: it is STEP")
            line = f"{start} {why}" if refusal else line
        print(line, file=sys.stderr)
    return done.returncode


def main(words: list[str]) -> int:
    # As an exception, it stops the program and removes the temporary files on its way.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if words[:1] == ["preview"] and any(map(is_step_file, words[1:2])):
            raise Error("the preview does not read STEP; export a mesh, or use render")
        if words[:1] not in (["render"], ["info"]):
            return subprocess.call([program(), *words])
        with stand_ins() as files:
            return _run(words[0], words[1:], files)
    except (Error, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
