"""Trials of Csmith's programs, in auto mode."""

import re
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from trial import CC, SETTINGS, SIMCC, complaint, difference, execute, quickly

FLAGS = ["-O2", "-O0 -g", "-O1 -fchecking=2", "-O3", "-Os"]
# Loops that touch a volatile are never parallel, and large arrays make some worth a region.
SHAPES = ["--max-funcs 3", "--max-funcs 2 --no-volatiles --max-array-dim 2 --max-array-len-per-dim 120",
          "--max-funcs 2 --no-volatiles --max-block-depth 3"]


def in_blocks(text: str) -> str:
    """Marks each function's body as a block, where no loop is too small for a region."""
    return re.sub(r"^(\{ /\* block id: \d+ \*/\n)(.*?)^\}", r"\1#pragma offload\n{\n\2}\n}", text, flags=re.M | re.S)


class Csmith:
    batch = 1

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.support: list[list[str]] = []

    def source(self, seeds: list[int]) -> str:
        seed = seeds[0]
        shape = SHAPES[seed % len(SHAPES)]
        with TemporaryDirectory() as own:  # Csmith would read another's half-written platform.info
            status, text, said = execute(["env", "-C", own, "csmith", "--seed", str(seed), *shape.split()])
        if status:
            raise SystemExit(f"csmith fails: {said or text}")
        return in_blocks(text) if shape == SHAPES[-1] else text

    def build(self, seeds: list[int], name: Path, counts: Counter[str]) -> str:
        files = ["-w", "-I/usr/include/csmith", f"{name}.c"]
        return (complaint([CC, *files, "-o", f"{name}.plain"]) or
                complaint([SIMCC, "-fplugin-arg-offload-auto", *FLAGS[seeds[0] % len(FLAGS)].split(), *files,
                           "-o", str(name)], quickly(self.folder), counts))

    def run(self, seed: int, name: Path, counts: Counter[str]) -> str:
        status, wanted, _ = execute(["sh", "-c", 'ulimit -t 1; exec "$0"', f"{name}.plain"])
        if status:  # Csmith does not promise that a program ends
            counts["only compiled, since the plain build does not end"] += 1
            return ""
        return next(filter(None, (difference([str(name)], setting, wanted, counts) for setting in SETTINGS[:3])), "")
