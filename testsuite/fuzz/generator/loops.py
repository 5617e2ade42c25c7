"""Marked loops.  Each writes one array, reads the others, and uses each variable in one way."""

from .arrays import Array
from .dice import Dice
from .rows import RowSteps
from .values import Values, head


class MarkedLoop:
    def __init__(self, dice: Dice, arrays: list[Array]) -> None:
        self.dice = dice
        self.target = dice.choice(arrays)
        self.sources = [array for array in arrays if array is not self.target]
        self.relation = dice.choice(["<", "<=", ">", ">="])
        self.clauses = ""

    def values(self, index: str) -> Values:
        return Values(self.dice, self.sources, index)

    def cells(self, row: str, column: str) -> Values:
        return Values(self.dice, self.sources, f"{row} * columns + {column}", (row, column))

    def idiom(self, values: Values) -> str:
        """A statement that any iteration may make."""
        dice, e, index = self.dice, values.make(1), values.index
        pure = e.replace("far_mix", "mix")  # the compiler cannot know what skipping a call to another file would skip
        text = dice.choice([
            f"sum += {e};", f"sum = {e} + sum;", f"real -= {e} % 100;", f"total += {e};", f"bump(&box->sum, {e});",
            "count++;", f"product *= {e} | 1;", f"bits ^= {e};", f"mask |= 1ul << {e} % 64;", f"narrow += {e};",
            f"high = fmax(high, {e});", f"wave += CMPLX({e} % 9, 1);",
            f"{{ unsigned e = {e}; if (e < low) low = e; }}", f"{{ int e = {e}; top = e > top ? e : top; }}",
            f"all = all && {pure} != 77;", f"any = any || {pure} % 500 == 7;",
            f"{{ unsigned e = {e} % 50; if (e {self.relation} best) {{ best = e; at = {index}; payload = e * 0.5f; }} }}",
            f"if ({e} % 97 == 0) last = {index};", f"if ({e} % 1000 == 1) flag = 1;",
            f"bins[{e} % 13] += {dice.number()};", f"bins[({index}) % 8]++;", f"counters[{e} % ITEMS]++;",
            f"weights[{e} % ITEMS] += 0.25;", f"{{ unsigned e = {e}, *p = &least[e % 13]; *p = e < *p ? e : *p; }}",
            f"seen[{e} % ITEMS] = 1;", f"far_bump(far_total, {e});",
            f"__atomic_fetch_add(&box->atomic, {e}, __ATOMIC_RELAXED);",
            f'if (({index}) % (n / 4) == 1) printf("%ld %u\\n", (long)({index}), {e});',
        ])
        if dice.chance(0.25):
            text = self.update_in_steps(values)
        return f"if ({values.make(0)} % 3) {{ {text} }}" if dice.chance(0.3) else text

    def update_in_steps(self, values: Values) -> str:
        """Of memory that iterations share."""
        dice = self.dice
        k, e, test = values.make(dice.choice([0, 1])).replace("far_mix", "mix"), values.make(1), values.make(0)
        pure = e.replace("far_mix", "mix")
        moving = f"({k} + (unsigned)({values.index})) % ITEMS"  # at a fixed address it would have to be a reduction
        k = dice.choice([moving, f"({values.index}) % ITEMS", f"{test} % 3 ? {moving} : ({values.index}) % 2"])
        tally, counter, weight = f"tallies[{k}]", f"counters[{k}]", f"weights[{k}]"
        return dice.choice([
            f"{counter} = {counter} + {e} - {test};", f"{counter} = {test} % 2 ? {counter} + 1 : {counter} - {e};",
            f"{weight} = {weight} + {e} % 9 - 2;", f"{weight} = fma({e} % 9, 0.5, {weight});",
            f"{tally}.modular = ({tally}.modular + {e} % 999) % 1009;", f"{tally}.rounded += {e} % 9 * 0.3;",
            f"if ({tally}.capped < 200) {tally}.capped++;", f"{tally}.field += {e};", f"{tally}.flag = 1;",
            f"if ({pure} > {tally}.most && {test} % 3) {tally}.most = {pure};", f"{tally}.packed.value += {e};",
            f"far_bump_twice(&{counter}, {e}, {test});"])

    def store(self, place: str, values: Values) -> str:
        dice, fit, value, test = self.dice, self.target.fit, values.make(), values.make(0)
        return dice.choice([
            f"{place} = {fit(value)};", f"{place} = {fit(value)};", f"{place} = {fit(value)};",
            f"{place} = {fit(f'(unsigned){place} * 3 + {value}')};",
            f"{place} += {value} % 2;" if self.target.is_real() else f"{place} ^= {value};",
            f"if ({test} % 3) {place} = {fit(value)};",
            f"if ({test} % 4 == 0) continue;\n{place} = {fit(value)};",
            f"switch ({test} % 4) {{ case 0: {place} = 1; case 1: break; default: {place} = {fit(value)}; }}",
            f"{{ unsigned w[4]; for (int m = 0; m < 4; m++) w[m] = {value} + m; {place} = {fit('w[w[1] % 4]')}; }}",
            f"{{ for (int m = 0; m < 4; m++) work[m] = {value} ^ m; {place} = {fit('work[work[2] % 4]')}; }}",
            f"{{ temporary = {value}; {place} = {fit('temporary * temporary')}; }}",
            f"{{ struct pair p = {{{value}, 3}}, q; memcpy(&q, &p, sizeof p); {place} = {fit('q.first')}; }}",
            f"{{ unsigned m; for (m = 0; m < 9; m++) if (({value} + m) % 5 == 0) break; {place} = m; }}",
        ])

    def body(self, place: str, values: Values) -> str:
        lines = [self.idiom(values) for _ in range(self.dice.choice([0, 0, 1, 1, 3]))]
        if not lines or self.dice.chance(0.85):
            lines.append(self.store(place, values))
        self.dice.shuffle(lines)
        return "{\n" + "\n".join(lines) + "\n}"

    def flat(self) -> str:
        place = self.dice.choice(["i", "i", "i", "n - 1 - i", "i * 101L % n", "(i + 7) % n"])
        return head(self.dice, "i", "n") + self.body(self.target.at(place), self.values("i"))

    def outer_counter(self) -> str:
        return (f"for (after = {self.dice.number(4)}; after < n; after += stride)"
                + self.body(self.target.at("after"), self.values("after")))

    def pointer_counter(self) -> str:
        if not self.target.is_flat():
            return self.flat()
        start = self.target.start()
        return (f"for ({self.target.type} *at_hand = {start}; at_hand {self.dice.choice(['<', '!='])} {start} + n; at_hand++)"
                + self.body("(*at_hand)", self.values(f"at_hand - {start}")))

    def second_counter(self) -> str:
        place, value = self.target.at("next"), self.target.fit(self.values("i").make())
        return f"for (int i = 0, next = 1; i < n / 2 - 1; i++) {{ {place} = {value}; next += 2; }}"

    def grid(self) -> str:
        dice = self.dice
        if dice.chance(0.2):
            self.clauses = " collapse(2)"
        if dice.chance(0.2):
            loops = head(dice, "j", "columns") + head(dice, "i", "rows")
        else:
            loops = head(dice, "i", "rows") + dice.choice([
                head(dice, "j", "columns"), head(dice, "j", "columns"), "for (int j = i % 2; j < columns; j += 2)",
                "for (int j = i; j < columns; j++)", "for (int j = 0; j < (i < columns ? i : columns); j++)"])
        return loops + self.body(self.target.at_2d("i", "j"), self.cells("i", "j"))

    def cube(self) -> str:
        self.clauses = self.dice.choice(["", "", " collapse(2)", " collapse(3)"])
        return (head(self.dice, "i", "rows") + "for (int b = 0; b < columns / 3; b++) for (int k = 0; k < 3; k++)"
                + self.body(self.target.at_2d("i", "b * 3 + k"), self.cells("i", "(b * 3 + k)")))

    def inner_sum(self) -> str:
        dice = self.dice
        outer, inner, values = dice.choice([("rows", "columns", self.cells("i", "j")),
                                            ("columns", "rows", self.cells("j", "i"))])
        from_data = f"for (int j = 0; j < {self.values('i').make(0)} % {inner}; j++)"
        step = dice.choice(["s += {};", "s += {};", "s ^= {};", "s = s * 3 + {};", "s = larger(s, {});"])
        return (f"{head(dice, 'i', outer)} {{\nunsigned s = {dice.number()};\n"
                f"{dice.choice([head(dice, 'j', inner)] * 3 + [from_data])} {{\n{step.format(values.make())}\n"
                f"{self.idiom(values) if dice.chance(0.3) else ''}\n}}\n"
                f"{self.target.at('i')} = {self.target.fit('s')};\n"
                f"{self.idiom(self.values('i')) if dice.chance(0.5) else ''}\n}}")

    def row_in_passes(self) -> str:
        """Sums a row, and then rewrites it, alone or along a chain."""
        dice, values, fit = self.dice, self.cells("i", "j"), self.target.fit
        place, before = self.target.at_2d("i", "j"), self.target.at_2d("i", dice.choice(["j", "j - 1", "0"]))
        return (f"{head(dice, 'i', 'rows')} {{\nunsigned s = 0;\n"
                f"{head(dice, 'j', 'columns')} s += (unsigned){place} + {values.make(1)};\n"
                f"for (int j = 1; j < columns; j++) {place} = {fit(f'(unsigned){before} + s')};\n}}")

    def row_in_steps(self) -> str:
        return RowSteps(self.dice, self.target, self.sources).loop()

    def scatter(self) -> str:
        """Every iteration adds to the same row."""
        if self.target.kind in ("bits", "rows", "table", "records", "boxed"):
            return self.grid()
        value = self.cells("i", "j").make(1)
        update = f"+= {value} % 2" if self.target.is_real() else f"^= {value}"
        return f"{head(self.dice, 'i', 'rows')} {head(self.dice, 'j', 'columns')} {self.target.at('j')} {update};"

    def product(self) -> str:
        a, b = (self.dice.choice(self.sources) for _ in range(2))
        return ("for (int i = 0; i < rows; i++) for (int j = 0; j < columns; j++) {\nunsigned s = 0;\n"
                f"for (int k = 0; k < side; k++) s += (unsigned){a.at_2d('i', 'k')} * (unsigned){b.at_2d('k', 'j')};\n"
                f"{self.target.at_2d('i', 'j')} = {self.target.fit('s')};\n}}")

    def text(self) -> str:
        loop = self.dice.one_of(*[self.flat] * 6, *[self.grid] * 4, *[self.inner_sum] * 2, self.outer_counter,
                                self.pointer_counter, self.second_counter, self.cube, self.row_in_passes,
                                self.scatter, self.product, *[self.row_in_steps] * 5)
        return f"#pragma offload{self.clauses}\n{loop}"
