"""What every plot works with: the data, a region over it, and host code that looks at it."""

from dataclasses import dataclass, field

from ..arrays import Array
from ..dice import Dice
from ..values import Values, head

NAMES = "int n = scene.n, stride = 2, zero = n < 0; unsigned scale = 3, *data = scene.data, *source = scene.source;"


@dataclass
class Stage:
    seed: int
    dice: Dice
    has_processes: bool = False  # the plot forks, so what it shares must be in a shared mapping
    functions: list[str] = field(default_factory=list)
    before: str = ""  # what the first thread does before each of its regions
    after: str = ""

    def value(self) -> str:
        """Of `i` and what never changes."""
        return Values(self.dice, [Array("source", "unsigned", "heap")], "i").make(self.dice.choice([0, 0, 1]))

    def function(self, stem: str, signature: str, body: str) -> str:
        """The signature has {} for the name, which is returned."""
        name = f"{stem}{len(self.functions)}_{self.seed}"
        marks = self.dice.choice(["static", "static __attribute__((noinline))"])
        self.functions.append(f"{marks} {signature.format(name)}\n{{\n{NAMES}\n{body}\n}}")
        return name

    def work(self, is_repeatable: bool = False) -> str:
        """A function of `out` and `t` with one region.  A repeatable one does not read what it writes."""
        dice, value = self.dice, f"{self.value()} + t"
        body = dice.choice([f"out[i] = {value};", f"out[n - 1 - i] = {value};", f"if ({self.value()} % 3) out[i] = {value};"]
                           if is_repeatable else
                           [f"out[i] = out[i] * 3 + {value};", f"out[keys[i]] += {value};", f"out[keys[i]] += {value};",
                            f"out[keys[i]] = {value};", f"out[({value}) % n]++;", f"out[keys[i]] = mix(out[keys[i]], {value});",
                            f"sum += out[i]; out[i] = {value};", f"if (out[i] % 3) out[i] ^= {value};"])
        return self.function("work", "unsigned {}(unsigned *out, unsigned t)",
                             f"unsigned sum = 0; int *keys = scene.keys;\n#pragma offload\n"
                             f"{head(dice, 'i', 'n')} {{ {body} }}\nreturn sum;")

    def look(self, result: str) -> str:
        """Adds what the data holds to the result."""
        return self.dice.choice([
            f"{result} += hash_of(data, n);", f"for (int i = 0; i < n; i++) {result} = {result} * 31 + data[i];",
            f"{result} += data[n / 2] + data[n - 2] * 3 + data[{self.dice.number()}] * 5;",
            f"{{ unsigned copy[n]; {self.dice.choice(['memcpy', 'call_memcpy'])}(copy, data, sizeof copy); "
            f"{result} += hash_of(copy, n); }}"])

    def touch(self) -> str:
        return self.dice.choice(["", f"data[{self.dice.number()}] += 5;", "data[n / 2] = 1;", "memset(data + 3, 1, 20);"])

    def round(self, work: str) -> str:
        """The first thread runs a region."""
        return f"{self.before}\nh += {work}(data, t);\n{self.after}"
