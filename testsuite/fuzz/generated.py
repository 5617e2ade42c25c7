"""Trials of the programs of generator/."""

from collections import Counter
from pathlib import Path

from generator.dependent.program import DependentProgram
from generator.ordinary.program import OrdinaryProgram
from generator.program import Program
from generator.source import source
from generator.system.program import SystemProgram
from trial import (BUILD, CC, ON_ONE_THREAD, ROOT, SETTINGS, SIMCC, SUPPORT, TIGHT, complaint, difference, execute,
                   quickly)


class Generated:
    """The general kind."""

    batch = 10  # programs to a file: starting four compilers takes as long as compiling one program
    flag_sets = ["-O2", "-O0 -g", "-O1 -fchecking=2", "-O3", "-O2 -flto -flto-partition=one", "-Os -fwrapv",
                 "-O2 -fplugin-arg-offload-auto", "-Ofast -fPIC", "-Og -fno-strict-aliasing"]
    guarded = ["guarded"]  # the support files that are built with the plugin
    allowed = ON_ONE_THREAD
    seconds = 300  # for a run

    def __init__(self, folder: Path, for_gpu: bool) -> None:
        self.folder, self.for_gpu = folder, for_gpu
        self.compiler = [CC, f"-fplugin={BUILD}/offload.so", f"-I{ROOT}/include"] if for_gpu else [SIMCC]
        self.libraries = [f"-L{BUILD}", "-Wl,-rpath,$ORIGIN", "-loffload"] if for_gpu else []
        self.support = [[CC, "-O2", "-c", f"{SUPPORT}/{name}.c", "-o", f"{folder}/{name}.plain.o"]
                        for name in ["plain", *self.guarded]]
        self.support += [[*self.compiler, "-O2", "-fPIC", "-c", f"{SUPPORT}/{name}.c", "-o", f"{folder}/{name}.o"]
                         for name in self.guarded]

    def source(self, seeds: list[int]) -> str:
        return source("prelude.h", {seed: Program(seed).text() for seed in seeds})

    def build_setting(self, seed: int) -> str:
        return quickly(self.folder)

    def simulated_settings(self, seed: int) -> list[str]:
        program = Program(seed)
        about_half = 32 + program.rows * program.columns // 200
        return [*SETTINGS, f"OFFLOAD_DEVICE=gpu {TIGHT}={about_half}K SIM_GRANULE=4096"]

    def settings(self, seed: int) -> list[str]:
        if self.for_gpu:  # where starting the driver takes most of the time
            others = [*SETTINGS[1:], f"OFFLOAD_DEVICE=gpu {TIGHT}=12M"]
            return [SETTINGS[0], others[seed % len(others)]]
        return self.simulated_settings(seed)

    def build(self, seeds: list[int], name: Path, counts: Counter[str]) -> str:
        flags = self.flag_sets[seeds[0] // self.batch % len(self.flag_sets)].split()
        files = ["-pipe", f"-I{SUPPORT}", f"{name}.c", f"{self.folder}/plain.plain.o"]
        return (complaint([CC, "-w", *files, *(f"{self.folder}/{part}.plain.o" for part in self.guarded),
                           "-lm", "-o", f"{name}.plain"]) or
                complaint([*self.compiler, *flags, *files, *(f"{self.folder}/{part}.o" for part in self.guarded),
                           *self.libraries, "-lm", "-o", str(name)],
                          "" if self.for_gpu else self.build_setting(seeds[0]), counts))

    def run(self, seed: int, name: Path, counts: Counter[str]) -> str:
        status, wanted, _ = execute([f"{name}.plain", str(seed)], seconds=self.seconds)
        if status or not wanted:
            return f"the plain build ends with status {status}, and prints {len(wanted)} bytes"
        found = (difference([str(name), str(seed)], setting, wanted, counts, self.allowed, self.seconds)
                 for setting in self.settings(seed))
        return next(filter(None, found), "")


class Small(Generated):
    """A kind whose programs are many and tiny, so that every step must be cheap."""

    flag_sets = ["-O0", "-O1", "-O0 -fchecking=1", "-O2", *["-O0"] * 3, "-O1", *["-O0"] * 3]
    seconds = 20

    def build_setting(self, seed: int) -> str:
        """NVRTC only shows that it accepts the device source, so it sees one file in eight."""
        return f"{quickly(self.folder, seed // self.batch % 8 == 0)} SIM_OPTIMIZE=0"

    def simulated_settings(self, seed: int) -> list[str]:
        others = SETTINGS[2:]
        small = "SIM_GRANULE=65536"  # to poison the usual 2 MiB would take half of a run's time
        return [f"{SETTINGS[0]} {small}", f"{SETTINGS[1]} OFFLOAD_SHUFFLE={seed + 1}", f"{others[seed % len(others)]} {small}"]


class Dependent(Small):
    batch = 50
    guarded = ["guarded", "dependent"]

    def source(self, seeds: list[int]) -> str:
        return source("dependent.h", {seed: DependentProgram(seed).text() for seed in seeds})


class Ordinary(Small):
    batch = 25
    guarded = ["guarded", "dependent", "ordinary"]
    allowed = rf"{ON_ONE_THREAD}|this region runs on the CPU: (.*'long double'|its recursion)"

    def source(self, seeds: list[int]) -> str:
        return source("ordinary.h", {seed: OrdinaryProgram(seed).text() for seed in seeds})


class System(Small):
    batch = 25
    guarded = ["guarded", "dependent", "system"]
    # Atomics may keep their meaning only on the CPU.
    allowed = r"^offload: (\S+:\d+: this region runs on (the CPU|one CPU thread)|.*: a forked child cannot use the GPU$)"

    def source(self, seeds: list[int]) -> str:
        return source("system.h", {seed: SystemProgram(seed).text() for seed in seeds})
