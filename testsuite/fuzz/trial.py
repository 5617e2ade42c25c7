"""What every kind of random program needs: to be built in silence, and to print what is wanted."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path
from typing import Protocol

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("OFFLOAD_BUILD", ROOT / "build")).resolve()
CC = os.environ.get("CC", "gcc")
SIMCC = str(ROOT / "testsuite/simcc")
SUPPORT = ROOT / "testsuite/fuzz/support"

TIGHT = "OFFLOAD_MEMORY_LIMIT"
SETTINGS = ["OFFLOAD_DEVICE=gpu", "OFFLOAD_DEVICE=cpu", "OFFLOAD_DEVICE=auto", "OFFLOAD_DEVICE=hybrid",
            "OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=none OFFLOAD_PROMOTE=0", "OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=equal",
            "OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=proportional"]


class Kind(Protocol):
    """A source of programs.  Each method returns what went wrong, or nothing."""

    batch: int  # how many programs share a file
    support: list[list[str]]  # the commands that build what they all need

    def build(self, seeds: list[int], name: Path) -> str: ...
    def run(self, seed: int, name: Path, counts: Counter[str]) -> str: ...


def execute(command: list[str], setting: str = "", seconds: float = 1800) -> tuple[int, str, str]:
    """The status, the output and the messages."""
    variables = dict(word.split("=", 1) for word in setting.split())
    try:
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True,
                              errors="replace", timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return 124, "", f"no end after {seconds} s"
    return done.returncode, done.stdout, done.stderr


def complaint(command: list[str], setting: str = "") -> str:
    """Empty if the compiler succeeds in silence."""
    status, _, said = execute(command, setting)
    lines = [line for line in said.splitlines() if "error" in line or "warning" in line]
    return lines[0] if lines else said.strip() or (f"status {status}" if status else "")


def prepare(kind: Kind, folder: Path) -> str:
    shim = [CC, "-shared", "-fPIC", f"{SUPPORT}/quick_nvrtc.c", "-o", f"{folder}/quick_nvrtc.so"]
    return next(filter(None, map(complaint, [shim, *kind.support])), "")


def quickly(folder: Path) -> str:
    """The setting under which simcc spends nothing on PTX, which the simulated GPU does not run."""
    return f"LD_PRELOAD={folder}/quick_nvrtc.so SIM_QUICK=1"


def difference(command: list[str], setting: str, wanted: str, counts: Counter[str]) -> str:
    """Empty if the run prints what is wanted.  Two stated limits may draw a message."""
    report = Path(f"{command[0]}.json")
    status, printed, said = execute(command, f"{setting} SIM_RACES=1 OFFLOAD_THREADS=3 OFFLOAD_REPORT={report}", 300)
    messages = [line for line in said.splitlines()
                if not (TIGHT in setting and TIGHT in line) and "runs on one CPU thread: 'far_bump" not in line]
    if status or messages or printed != wanted:
        return f"with {setting}: " + (messages[0] if messages else f"status {status}" if status else "wrong output")
    counts["runs"] += 1
    for region in json.loads(report.read_text())["regions"] if report.exists() else []:
        on_gpu, on_cpu = region["gpu_iterations"] > 0, region["cpu_iterations"] > 0
        counts["regions on the GPU"] += on_gpu and setting == SETTINGS[0]
        counts["regions run in chunks"] += region["launches"] > region["runs"] and not on_cpu
        counts["regions shared with the CPU"] += on_gpu and on_cpu and "hybrid" in setting
    report.unlink(missing_ok=True)
    return ""
