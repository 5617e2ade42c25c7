"""What every kind of random program needs: to be built without a fault, and to print what is wanted."""

import json
import os
import re
import signal
import subprocess
from collections import Counter
from pathlib import Path
from typing import Protocol

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OFFLOAD_BUILD", ROOT / "build")).resolve()
CC = os.environ.get("CC", "gcc")
SIMCC = str(ROOT / "testsuite/simcc")
SUPPORT = ROOT / "testsuite/fuzz/support"
ENVIRONMENT = {**os.environ, "LC_ALL": "C"}

ON_GPU = "regions on the GPU"
TIGHT = "OFFLOAD_MEMORY_LIMIT"
SETTINGS = ["OFFLOAD_DEVICE=gpu", "OFFLOAD_DEVICE=cpu", "OFFLOAD_DEVICE=auto", "OFFLOAD_DEVICE=hybrid",
            "OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=none OFFLOAD_PROMOTE=0", "OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=equal",
            "OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=proportional"]

IN_ORDER = re.compile(r"offload: \S+:\d+: this loop (runs|ran) in order on the host: ")
ON_ONE_THREAD = r"runs on one CPU thread: '(far_|step|ticket)"  # a stated limit on callees that are not inlined
IN_ORDER_WARNING = re.compile(r": warning: .* runs (in order on the host|on CPU threads)$")


class Kind(Protocol):
    """A source of programs.  `build` and `run` return what went wrong, or nothing."""

    batch: int  # how many programs share a file
    support: list[list[str]]  # the commands that build what they all need

    def source(self, seeds: list[int]) -> str: ...
    def build(self, seeds: list[int], name: Path, counts: Counter[str]) -> str: ...
    def run(self, seed: int, name: Path, counts: Counter[str]) -> str: ...


def execute(command: list[str], setting: str = "", seconds: float = 1800) -> tuple[int, str, str]:
    """The status, the output and the messages."""
    variables = ENVIRONMENT | dict(word.split("=", 1) for word in setting.split())
    with subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True, errors="replace", start_new_session=True) as process:
        try:
            printed, said = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # with any child that it has forked
            return 124, "", f"no end after {seconds} s"
    return process.returncode, printed, said


def complaint(command: list[str], setting: str = "", counts: Counter[str] | None = None) -> str:
    """Empty if the compiler succeeds, and warns only of loops that stay in order.  Else a line for each fault."""
    status, _, said = execute(command, setting)
    faults, function, in_order = [], "", 0
    for line in said.splitlines():
        if IN_ORDER_WARNING.search(line):
            in_order += 1
        elif re.search(r"(error|warning): ", line):
            faults.append(f"{function}{line}")
        elif heading := re.search(r"In function '(.*)'|At top level|^cc1", line):
            function = f"in {heading[1]}: " if heading[1] else ""
    if faults or status or (said and not in_order):
        return "\n".join(faults) or said.strip() or f"status {status}"
    if counts is not None:
        counts["warnings that a loop runs in order"] += in_order
    return ""


def prepare(kind: Kind, folder: Path) -> str:
    shims = [[CC, "-shared", "-fPIC", f'-DSIMKERNELS="{ROOT}/testsuite/simkernels"', f"{SUPPORT}/{name}.c", "-o", f"{folder}/{name}.so"]
             for name in ("quick_nvrtc", "no_nvrtc")]
    return next(filter(None, map(complaint, [*shims, *kind.support])), "")


def quickly(folder: Path, with_nvrtc: bool = True) -> str:
    """The setting under which simcc spends little or nothing on PTX, which the simulated GPU does not run."""
    return f"LD_PRELOAD={folder}/{'quick' if with_nvrtc else 'no'}_nvrtc.so SIM_QUICK=1"


def is_first(setting: str) -> bool:
    """Each program has one such run, so its regions count once."""
    return [word for word in setting.split() if word.startswith("OFFLOAD_")] == [SETTINGS[0]]


def count_regions(report: Path, source: str, setting: str, counts: Counter[str]) -> None:
    """Those of the support files do not count."""
    for region in json.loads(report.read_text())["regions"] if report.exists() else []:
        if Path(region["file"]).name != source:
            continue
        on_gpu, on_cpu = region["gpu_iterations"] > 0, region["cpu_iterations"] > 0
        counts[ON_GPU] += on_gpu and is_first(setting)
        if re.search(f"CHUNKS=(equal|proportional)|{TIGHT}", setting):
            counts["regions run in several launches"] += region["launches"] > region["runs"] and not on_cpu
        counts["regions shared with the CPU"] += on_gpu and on_cpu and "hybrid" in setting


def difference(command: list[str], setting: str, wanted: str, counts: Counter[str], allowed: str = ON_ONE_THREAD,
               seconds: float = 300) -> str:
    """Empty if the run prints what is wanted.  It may say that a loop stays in order, and what is `allowed`."""
    report, whole_setting = Path(f"{command[0]}.json"), f"{setting} SIM_RACES=1 OFFLOAD_THREADS=3"
    report.unlink(missing_ok=True)
    status, printed, said = execute(command, f"{whole_setting} OFFLOAD_REPORT={report}", seconds)
    in_order = [line for line in said.splitlines() if IN_ORDER.match(line)]
    messages = [line for line in said.splitlines()
                if not (line in in_order or re.search(allowed, line) or (TIGHT in setting and TIGHT in line))]
    if status or messages or printed != wanted:
        fault = messages[0] if messages else f"status {status}" if status else "wrong output"
        return f"{fault}\n    in: {whole_setting} {' '.join(command)}"
    counts["runs"] += 1
    counts["regions that a run kept in order"] += len(set(in_order)) * is_first(setting)
    count_regions(report, f"{Path(command[0]).name}.c", setting, counts)
    return ""
