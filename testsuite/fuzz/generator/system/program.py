"""Puts a program with threads, signals and streams together."""

from ..dice import Dice
from .signals import at_a_point, at_any_time
from .stage import NAMES, Stage
from .tenants import ROOM, TENANTS, Tenant, jump_buffer, pending_read
from .threads import hand_over, publish, share_array, share_atomics

SIZES = [35, 64, 100, 300]  # a page holds the data and two rooms


def alone(stage: Stage) -> str:
    work = stage.work()
    return f"for (int t = 0; t < 3; t++) {{\n{stage.round(work)}\n{stage.dice.choice(['', stage.look('h'), stage.touch()])}\n}}"


class SystemProgram:
    def __init__(self, seed: int) -> None:
        self.dice = dice = Dice(f"system {seed}")
        self.stage = Stage(seed, dice)
        self.n = dice.choice(SIZES)
        self.plot = dice.choice([*[alone] * 4, *[hand_over] * 4, *[share_atomics] * 4, publish, *[share_array] * 2,
                                 *[at_a_point] * 3, *[at_any_time] * 2])

    def tenants(self) -> list[Tenant]:
        """The data lies between the first room and the second."""
        dice = self.dice
        kinds = [kind for kind in TENANTS if self.plot is alone or kind is not pending_read]  # its thread takes signals
        if self.plot is share_array:  # where the others own the data
            kinds.remove(jump_buffer)
        rooms = dice.sample(["block", f"block + {ROOM + (4 * self.n + 15) // 16 * 16}"], 2)
        count = dice.choice([1, 2] if self.plot is alone else [0, 0, 1])
        return [kind(self.stage, room) for kind, room in zip(dice.sample(kinds, count), rooms)]

    def block(self) -> str:
        """It outlives the program's streams."""
        if self.stage.has_processes:
            return "char *block = mapped(PAGE, MAP_SHARED);"
        return self.dice.choice([
            "char *block = calloc(1, PAGE);", "char *block = calloc(1, PAGE);", "char *block = mapped(PAGE, MAP_PRIVATE);",
            "static _Alignas(16) char block[PAGE];",
            "char *block = memset(aligned_alloc(PAGE, 2 * PAGE), 0, 2 * PAGE);\n"
            f"mprotect(block + PAGE, PAGE, {self.dice.choice(['PROT_NONE', 'PROT_READ'])});"])

    def text(self) -> str:
        stage, tenants = self.stage, self.tenants()
        stage.before, stage.after = "\n".join(t.before for t in tenants), "\n".join(t.after for t in tenants)
        plot = self.plot(stage)
        sharing = "MAP_SHARED" if stage.has_processes else "MAP_PRIVATE"
        return "\n".join([
            *stage.functions,
            f"static __attribute__((noinline)) void program_{stage.seed}(int unused)\n{{", self.block(),
            f"set_scene({self.n}, {self.dice.choice([self.n, self.n, 7])}, {sharing});",
            f"scene.data = memcpy(block + {ROOM}, scene.source, {self.n} * sizeof *scene.data);", NAMES,
            *(tenant.opening for tenant in tenants), plot, *(tenant.closing for tenant in tenants), "show_scene();\n}\n"])
