"""Tables of indices or pointers, and the ways in which they change between runs."""

from dataclasses import dataclass

from .draft import MARGIN, Draft


@dataclass
class Table:
    """n entries that differ, except in the runs whose iterations meet."""

    draft: Draft
    entry: str  # with {} for its place
    value: str = "{}"  # with {} for a number below n
    is_shuffled: bool = True  # all such tables of a run are in the same order; the others are in rising order
    has_flaws: bool = True
    is_written: bool = False  # by the loop
    ints: str = ""  # its name, if it is a heap block of int
    slack: int = 0  # how far a repeated entry may be from its twin

    def pair(self) -> tuple[int, int]:
        dice, n = self.draft.dice, self.draft.n
        near = dice.randrange(MARGIN, n - MARGIN - 1)
        a, b = dice.choice([(near, near + 1), (near, near + 1), (0, n - 1), (MARGIN, n - MARGIN - 1),
                            (near, (near + self.draft.columns) % n), (near, (near + n // 2) % n)])
        return dice.choice([(a, b), (b, a)])

    def repeat(self, to: int, twin: int) -> str:
        """Changes one entry and no other."""
        dice, target, origin = self.draft.dice, self.entry.format(to), self.entry.format(twin)
        ways = [f"{target} = {origin} + {dice.randint(0, self.slack)};" if self.slack else f"{target} = {origin};"] * 2
        ways += [f"memcpy(&{target}, &{origin}, sizeof {target});"]
        ways += [f"copy_in_region(&{target}, &{origin}, 1);"] * 2 * bool(self.ints)
        return dice.choice(ways)

    def copy_by_call(self, numbers: str) -> str:
        name = self.ints
        return self.draft.dice.choice([
            f"memcpy({name}, {numbers}, n * sizeof(int));", f"copy_on_host({name}, {numbers}, n);",
            f"copy_in_region({name}, {numbers}, n);", f"copy_in_region({name}, {numbers}, n);",
            f"call_memcpy({name}, {numbers}, n * sizeof(int));",
            f"free({name}); {name} = malloc(n * sizeof(int)); call_memcpy({name}, {numbers}, n * sizeof(int));"])

    def copy_by_loop(self, copies: dict[int, str]) -> str:
        choice = "".join(f"t == {run} ? {numbers} : " for run, numbers in copies.items())
        directive = "#pragma offload\n" if self.draft.dice.chance(0.1) else ""
        return (f"{{ const int *numbers = {choice}0; if (numbers) {{\n{directive}for (int i = 0; i < n; i++) "
                f"{self.entry.format('i')} = {self.value.format('numbers[i]')}; }} }}")

    def schedule(self) -> None:
        draft, dice = self.draft, self.draft.dice
        copies: dict[int, str] = {}  # by run, the numbers that replace the whole table
        held = ""  # the permutation that it holds, if any
        for run, (meets, shuffle) in enumerate(zip(draft.meets, draft.shuffles)):
            wanted = f"permutation(n, {shuffle if self.is_shuffled else 0})"
            is_flawed = meets and self.has_flaws
            if is_flawed and dice.chance(0.25):
                copies[run] = f"folded({wanted}, n, {dice.choice([1, 3, draft.n // 2])})"
            elif is_flawed and held == wanted:
                draft.changes[run].append(self.repeat(*self.pair()))
            elif is_flawed:
                copies[run] = "with_pair({}, {}, {})".format(wanted, *self.pair())
            elif held != wanted:
                copies[run] = wanted
            held = "" if is_flawed or self.is_written else wanted
        if self.ints and dice.chance(0.9):
            for run, numbers in copies.items():
                draft.changes[run].append(self.copy_by_call(numbers))
        else:
            draft.before_each_run.append(self.copy_by_loop(copies))


def indices(draft: Draft, is_shuffled: bool = True, has_flaws: bool = True, is_written: bool = False) -> str:
    """The name of a new table of numbers below n."""
    of = draft.dice.choice(["int"] * 9 + ["unsigned short", "long", "size_t"])
    name = draft.block("p", of, "n", is_hashed=is_written)
    Table(draft, name + "[{}]", is_shuffled=is_shuffled, has_flaws=has_flaws, is_written=is_written,
          ints=name if of == "int" else "").schedule()
    return name
