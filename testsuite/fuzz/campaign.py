"""Tries files of programs, finds the ones at fault, and keeps the counts."""

import os
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from trial import ON_GPU, Kind


@dataclass
class Campaign:
    kind: Kind
    folder: Path
    builds: bool
    runs: bool
    most_failures: int
    shows_progress: bool
    command: str  # that tries the seed {0} alone
    counts: Counter[str] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)  # for the counts

    def add(self, counts: Counter[str]) -> None:
        with self.lock:
            self.counts += counts

    def is_over(self) -> bool:
        return self.counts["failed"] >= self.most_failures

    def is_vacuous(self) -> bool:
        """Every kind has far more than one region on the GPU for five programs, but a few may have none."""
        passed = self.counts["passed"]
        return not passed or (self.runs and passed >= 50 and self.counts[ON_GPU] * 5 < passed)

    def summary(self) -> str:
        with self.lock:
            counts = sorted(self.counts.items(), key=lambda item: (item[0] != "passed", item[0] != "failed", item[0]))
        return ", ".join([*(f"{count} {what}" for what, count in counts), f"{sum(os.times()[:4]):.1f} s of CPU time"])

    def fail(self, seed: int, problem: str) -> None:
        """Leaves the program in a file of its own."""
        if self.is_over():
            return
        (self.folder / f"{seed}.c").write_text(self.kind.source([seed]))
        print(f"seed {seed}: {problem}\n    alone: {self.command.format(seed)}", flush=True)
        self.add(Counter(failed=1))

    def blame(self, seeds: list[int], problem: str) -> None:
        """Of a file that does not build, fails the programs that the compiler names, and tries the others again."""
        faults = {int(seed): line for line, seed in reversed(re.findall(r"^(in \w+?_(\d+)\b.*)", problem, re.M))}
        if len(seeds) == 1:
            self.fail(seeds[0], problem.splitlines()[0])
        elif faults.keys() & seeds:
            for seed in sorted(faults.keys() & seeds):
                self.fail(seed, faults[seed])
            self.try_file([seed for seed in seeds if seed not in faults])
        elif all([self.try_file(seeds[:len(seeds) // 2]), self.try_file(seeds[len(seeds) // 2:])]):
            print(f"seeds {seeds[0]} to {seeds[-1]}, though neither half of them: {problem.splitlines()[0]}", flush=True)
            self.add(Counter(failed=1))

    def try_file(self, seeds: list[int]) -> bool:
        """Returns whether it was built."""
        if not seeds or self.is_over():
            return False
        name, counts = self.folder / f"{seeds[0]}-{seeds[-1]}", Counter[str]()
        if self.builds:
            Path(f"{name}.c").write_text(self.kind.source(seeds))
            if problem := self.kind.build(seeds, name, counts):
                self.blame(seeds, problem)
                return False
        for seed in seeds:
            if self.is_over():
                break
            if problem := self.kind.run(seed, name, counts) if self.runs else "":
                self.fail(seed, problem)
            else:
                counts["passed"] += 1
        if self.builds and self.runs and counts["passed"] == len(seeds):
            for suffix in ("", ".c", ".plain", ".json"):
                Path(f"{name}{suffix}").unlink(missing_ok=True)
        self.add(counts)
        return True

    def attempt(self, seeds: list[int]) -> None:
        if self.is_over():
            return
        self.try_file(seeds)
        if self.shows_progress:
            print(f"to seed {seeds[-1]}: {self.summary()}", flush=True)
