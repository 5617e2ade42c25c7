"""What the forms of one program share: its arrays, its variables and its values."""

from ..dice import Dice

UNSIGNED = ["unsigned", "unsigned", "unsigned long", "unsigned char", "unsigned short"]
SIGNED = ["int", "int", "long", "short", "signed char"]
REALS = ["float", "double"]
RUNS = 3
SCAN_TILE = 4096


class Draft:
    def __init__(self, seed: int) -> None:
        self.seed, self.dice = seed, Dice(seed)
        dice = self.dice
        longest = dice.randrange(SCAN_TILE, 3 * SCAN_TILE) if dice.chance(0.06) else dice.randrange(40, 700)
        self.sizes = [longest, dice.randrange(2, 300), dice.choice([0, 1, 2, 33, 256, 257])]
        dice.shuffle(self.sizes)
        self.step = -1 if dice.chance(0.15) else 1
        self.outside: list[str] = []  # at file scope
        self.before: list[str] = []
        self.notes: list[str] = []  # that print the variables
        self.conditions: list[str] = []  # more for the loop's test
        self.bound = "n"
        self.needs_label = False
        self.computed: list[str] = []  # by the forms so far
        self.names = 0
        self.inputs = [self.array(dice.choice(UNSIGNED + SIGNED), limit=100) for _ in range(dice.randrange(1, 3))]

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}_{self.seed}"

    def array(self, element: str, length: str = "n", limit: int = 1) -> str:
        """The length is an expression in n."""
        name, dice = self.name("a"), self.dice
        if dice.chance(0.25):
            self.outside.append(f"static {element} {name}[{length.replace('n', str(max(self.sizes)))}];")
            self.before.append(f"watch({name}, {length}, sizeof *{name}, {limit});")
            return name
        home = dice.choice(["ON_HEAP"] * 4 + ["BEFORE_FENCE", "AFTER_FENCE"])
        is_global = dice.chance(0.1)
        if is_global:
            self.outside.append(f"static {element} *{name};")
        self.before.append(f"{'' if is_global else f'{element} *'}{name} = watched({home}, {length}, sizeof *{name}, {limit});")
        return name

    def variable(self, kind: str, start: str, is_noted: bool = True) -> str:
        """In a register, at file scope or behind a pointer."""
        name, place = self.name("v"), self.dice.random()
        if place < 0.75:
            self.before.append(f"{kind} {name} = {start};")
        elif place < 0.9:
            self.outside.append(f"static {kind} {name};")
            self.before.append(f"{name} = {start};")
        else:
            self.before.append(f"{kind} *{name} = malloc(sizeof *{name}); *{name} = {start};")
            name = f"(*{name})"
        if is_noted:
            self.notes.append(f"{'note_real' if kind in [*REALS, 'long double'] else 'note'}({name});")
        return name

    def each_run(self, choices: list[int]) -> str:
        """A number that the compiler does not know, and that changes from run to run."""
        name = self.name("p")
        self.before.append(f"int {name} = (int[]){{{', '.join(str(self.dice.choice(choices)) for _ in range(RUNS))}}}[run];")
        return name

    def function(self, result: str, parameters: str, body: str) -> str:
        name = self.name("f")
        self.outside.append(f"static {self.dice.choice(['', '', 'inline '])}{result} {name}({parameters}) {{ {body} }}")
        return name

    def value(self) -> str:
        """Unsigned."""
        dice = self.dice
        if self.computed and dice.chance(0.4):
            return f"((unsigned){dice.choice(self.computed)} + {dice.choice(self.inputs)}[i])"
        element = f"(unsigned){dice.choice(self.inputs)}[i]"
        return dice.choice([element] * 12 + [f"mix({element}, i)"] * 4 + [f"((unsigned)i * {dice.number(99)} >> 2)"] * 2 +
                           [f"steps({element})", f"choose({element}, i)"])

    def below(self, limit: int | str) -> str:
        return f"(int)({self.value()} % {limit})"

    def test(self) -> str:
        dice = self.dice
        return dice.one_of(lambda: f"{self.value()} % {dice.choice([2, 3, 7, 50])} == 1", lambda: f"{self.value()} % 100 > {dice.number(99)}",
                           lambda: f"({self.value()} & 1)", lambda: f"({self.value()} % 3 && {self.value()} % 5 < 3)")

    def marked(self) -> tuple[str, str]:
        """A test that holds in one iteration or none, and that iteration."""
        place, marks = self.name("p"), self.array(self.dice.choice(["int", "char"]))
        self.before.append(f"int {place} = iteration_at(n, {self.each_run([0, 1, 60, 128, 200, 250, 255, 256, 256])});")
        self.before.append(f"if ({place} < n) {marks}[{place}] = 1;")
        return self.dice.choice([f"{marks}[i]", f"{marks}[i] == 1", f"{marks}[i] > 0", f"(int)i == {place}"]), place

    def rare_test(self) -> str:
        if self.dice.chance(0.6):
            return self.marked()[0]
        return f"mix({self.value()}, i) % {self.each_run([5, 90, 400, 3000])} == 3"

    def record(self, value: str, element: str = "long") -> str:
        return f"{self.array(element)}[i] = {value};"
