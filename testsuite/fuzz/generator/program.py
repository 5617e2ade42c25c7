"""Puts a general program together."""

from .arrays import KINDS, TYPES, Array
from .blocks import MarkedBlock
from .dice import Dice
from .host import access, library_call, reallocation
from .loops import MarkedLoop
from .neighbours import Neighbours, glue

# No count of elements is a multiple of 101, so that i * 101 % n permutes.
SMALL = [(5, 7), (17, 33), (17, 33), (20, 64), (40, 35), (3, 700), (300, 7), (48, 80)]
LARGE = [(260, 300), (8, 11000), (3000, 30)]  # enough for chunks


class Program:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.dice = dice = Dice(seed)
        self.is_large = dice.chance(0.03)
        self.rows, self.columns = dice.choice(LARGE if self.is_large else SMALL)
        kinds = [kind for kind in KINDS if not (self.is_large and kind in ("boxed", "stack", "vla"))]
        self.arrays = [Array(f"a{k}", dice.choice(TYPES), dice.choice(kinds)) for k in range(dice.choice([2, 3]))]
        self.arrays += [Array(name, "unsigned", "heap") for name in ("left", "right")]
        self.sizes = dice.choice([f"const int rows = {self.rows}, columns = {self.columns};",
                                  f"int rows = {self.rows} + zero, columns = {self.columns} + zero;"])
        self.sizes += f"\nVARIABLES({dice.number(4)});"
        self.functions: list[str] = []

    def region(self) -> str:
        dice, arrays = self.dice, self.arrays
        is_block = dice.chance(0.3) and not self.is_large  # a launch for each row would take minutes to simulate
        kind: type[MarkedBlock | Neighbours | MarkedLoop] = (
            MarkedBlock if is_block else Neighbours if dice.chance(0.25) else MarkedLoop)
        text = kind(dice, arrays).text()
        if dice.chance(0.3):
            text += "\n" + glue(dice, arrays)
        return text + dice.choice(["\nSHOW();", "\nSHOW();", ""])

    def host_code(self, may_reallocate: bool) -> str:
        dice, arrays = self.dice, self.arrays
        makers = [lambda: access(dice, arrays)] * 3 + [lambda: library_call(dice, arrays)] * 2
        makers += [lambda: reallocation(dice)] * may_reallocate
        return "\n".join(dice.one_of(*makers) for _ in range(dice.choice([0, 1, 1, 2])))

    def elsewhere(self, code: str) -> str:
        """Moves the code to a function, and returns one of the ways to get there."""
        dice, name = self.dice, f"part_{self.seed}_{len(self.functions)}"
        shared = "".join(f"{array.pointer()} = call->arrays[{k}];\n" for k, array in enumerate(self.arrays))
        self.functions.append(
            f"{dice.choice(['static', 'static __attribute__((noinline))', ''])} void *{name}(void *argument)\n{{\n"
            f"struct call *call = argument;\nint zero = call->zero;\n{self.sizes}\n{shared}"
            f"{dice.choice(['', '', f'if (call->depth-- > 0) {name}(call);'])}\n"
            f"{code}\n{self.host_code(False)}\nSHOW();\nif (call->jump) longjmp(*call->jump, 1);\nreturn 0;\n}}")
        arrays = ", ".join(array.name for array in self.arrays)
        return f"{{ struct call call = {{zero, 1, 0, {{{arrays}}}}};\n" + dice.choice([
            f"{name}(&call);", f"{name}(&call);", f"{name}(&call);", f"call_back({name}, &call);",
            f"{{ pthread_t thread; pthread_create(&thread, 0, {name}, &call); pthread_join(thread, 0); }}",
            f"call_and_catch({name}, &call);"]) + " }"

    def step(self) -> str:
        region = self.region()
        return (self.elsewhere(region) if self.dice.chance(0.25) else region) + "\n" + self.host_code(True)

    def text(self) -> str:
        dice, every = self.dice, "for (int i = 0; i < n; i++)"
        steps = [self.step() for _ in range(dice.choice([1, 2, 2]))]
        first = dice.choice([0, 0, len(steps) - 1])
        steps[first:] = [f"for (int t = 0; t < {2 if self.is_large else dice.choice([2, 3])}; t++) {{", *steps[first:], "}"]
        return "\n".join([
            *self.functions,
            f"static __attribute__((noinline)) void program_{self.seed}(int zero)\n{{", self.sizes,
            "char *pool = malloc(8 * 3 * n);",
            *(array.definition(self.rows * self.columns) for array in self.arrays),
            every + " {", *(f"{a.at('i')} = {a.fit(f'i * {dice.number(99)}u + 1')};" for a in self.arrays), "}",
            *steps,
            every + " h = h * 31" + "".join(f" + (unsigned){a.at('i')} * {dice.number()}" for a in self.arrays) + ";",
            "SHOW();\n}\n"])
