"""Dependences that are more than two elements and a statement."""

from ..arrays import REALS
from .draft import MARGIN, Draft
from .spots import Spots
from .storage import MEMBERS, member
from .tables import indices


def rarely(draft: Draft) -> str:
    """A condition that holds only in the runs whose iterations meet, and mostly for one iteration."""
    if draft.dice.chance(0.3):
        return f"{draft.index} == {draft.by_run([-1], list(range(MARGIN, draft.n - MARGIN)))}"
    return f"{indices(draft, is_shuffled=False)}[{draft.index}] != {draft.index}"


def whole_records(draft: Draft, spots: Spots) -> str:
    dice, value = draft.dice, draft.value()
    of = dice.choice(list(MEMBERS))
    records = draft.block("records", of, "(n + 1)")
    here, there = (f"{records}[{spot.index}]" for spot in spots)
    change, key = member(draft, of, "copy"), member(draft, of, "")
    changed = change.assign(f"{change.read()} * 3 + {value}")

    def size() -> str:
        return f"sizeof({of}) + {draft.by_run([0, -1], [1, 3])}" if dice.chance(0.5) else f"sizeof({of})"

    def fresh() -> str:
        return f"{draft.block('fresh', of, 'n', is_hashed=False)}[{draft.index}]"

    return dice.one_of(
        lambda: f"{of} copy = {there}; {changed} {here} = copy;",
        lambda: f"{of} copy = {here}; {here} = {there}; {changed} {there} = copy;",
        lambda: f"{here} = {fresh()};",
        lambda: f"{of} copy = {fresh()}; if (copy{key.text} < {there}{key.text}) {here} = copy;",
        lambda: f"{of} copy; memcpy(&copy, &{there}, sizeof copy); {changed} memcpy(&{here}, &copy, sizeof copy);",
        lambda: f"memmove(&{here}, &{there}, {size()}); {member(draft, of, here).text} ^= {value};",
        lambda: f"{draft.output().assign(member(draft, of, there).read())} memset(&{here}, {value}, {size()});")


def push(draft: Draft, spots: Spots) -> str:
    """Each iteration puts its node at the front of a list."""
    nodes, heads = draft.block("nodes", "struct node", "n", False), draft.block("heads", "struct node *", "n", False)
    draft.fills.append(f"{heads}[i] = {nodes}[i].next = {nodes};")
    draft.hashed += [f"(unsigned)({link} - {nodes})" for link in (f"{heads}[i]", f"{nodes}[i].next")]
    return f"{nodes}[{draft.index}].next = {heads}[{spots[1].index}]; {heads}[{spots[0].index}] = {nodes} + {draft.index};"


def scratch(draft: Draft) -> str:
    """Space from outside the loop, which on some path is read before it is written."""
    dice, name, value = draft.dice, draft.name("scratch"), draft.value()
    definition, space = dice.choice([
        (f"unsigned *{name} = scrambled(4 * sizeof *{name});", name), (f"unsigned *{name} = calloc(4, sizeof *{name});", name),
        (f"unsigned {name}[4] = {{1, 2, 3, 4}};", name), (f"static unsigned {name}[4];", name),
        (f"struct {{ unsigned other, data[4]; }} {name} = {{0}};", f"{name}.data"),
        (f"unsigned {name}[4 + zero]; memset({name}, 1, sizeof {name});", name)])
    draft.before_loop.append(definition)
    if dice.chance(0.6):
        draft.after_loop.append(f"h = h * 31 + {space}[0] + {space}[3] * 7;")
    store = f"{space}[m] = {value} + m;"
    fill = dice.one_of(
        lambda: f"for (int m = 0; m < 4; m++) {store}",
        lambda: f"if (!({rarely(draft)})) for (int m = 0; m < 4; m++) {store}",
        lambda: f"for (int m = 0; m < 4 - ({rarely(draft)}); m++) {store}",
        lambda: f"for (int m = {draft.by_run([0], [1, 4])}; m < 4; m++) {store}",
        lambda: f"for (int m = 0; m < 4; m++) {space}[m] = {value} + ({rarely(draft)} ? {space}[3 - m] : m);",
        lambda: f"for (int m = 0; m < 4; m++) if (({value} + m) % 3) {space}[kept++] = {draft.value()} + m;")
    limit = dice.choice(["kept", "kept", "4"]) if "kept" in fill else "4"
    return (f"int kept = 0; unsigned s = 0; {fill}\nfor (int m = 0; m < {limit}; m++) s = s * 5 + {space}[m];\n"
            + draft.output().assign("s"))


def stale_scalar(draft: Draft) -> str:
    """A variable that most iterations set before they read it."""
    value = draft.value()
    change = draft.dice.one_of(lambda: f"if (!({rarely(draft)})) temporary = {value};",
                               lambda: f"if ({rarely(draft)}) temporary += {value};",
                               lambda: f"for (int m = {rarely(draft)}; m < 1; m++) temporary = {value};")
    return f"{change} {draft.output().assign('temporary')}"


def hidden_state(draft: Draft) -> str:
    """A callee with a static variable."""
    dice, name = draft.dice, "far_ticket"
    if dice.chance(0.7):
        name = draft.function("ticket")
        body = dice.choice(["return state = state * 3 + by;", "return state++;", "state = by * 3; return state + 1;",
                            "unsigned old = state; state = by; return old;",
                            f"state += by; return by % 4 ? {name}(by - 1) : state;"])
        draft.functions.append(f"static {dice.choice(['inline', '__attribute__((noinline))'])} unsigned {name}(unsigned by)\n"
                               f"{{\nstatic unsigned state;\n{body}\n}}")
    draft.after_loop.append(f"h += {name}(1);")
    call = draft.output().assign(f"{name}({draft.value()})")
    return f"if ({rarely(draft)}) {call}" if dice.chance(0.6) else call


def extreme_of_reals(draft: Draft, spots: Spots) -> str:
    """A minimum or maximum over numbers among which some runs have a NaN."""
    dice, of, n = draft.dice, draft.dice.choice(REALS), draft.n
    reals, where = draft.block("reals", of, "n", is_hashed=False), draft.by_run([-1], [0, MARGIN, n // 2, n - MARGIN - 1, n - 2, n - 1])
    draft.before_each_run.append(f"for (int i = 0; i < n; i++) {reals}[i] = i == {where} ? NAN : (i * {dice.number(99)} + t) % 61 + 1;")
    if dice.chance(0.7):
        best = draft.name("extreme")
        draft.before_loop.append(f"{of} {best} = {dice.choice(['30', '30', f'{reals}[0]', 'NAN'])};")
        draft.after_loop.append(f"h = h * 31 + (isnan({best}) ? 999 : (unsigned){best});")
    else:
        extremes = draft.block("extremes", of, "n", is_hashed=False)
        draft.fills.append(f"{extremes}[i] = 30;")
        draft.hashed.append(f"(isnan({extremes}[i]) ? 999 : (unsigned){extremes}[i])")
        best = f"{extremes}[({spots[0].index}) % {dice.choice(['n', '3'])}]"
    relation, payload = dice.choice(["<", "<=", ">", ">="]), dice.choice(["", f"at = {draft.index};"])
    return f"{of} x = {reals}[{draft.index}]; " + dice.choice([
        f"{best} = {best} {relation} x ? {best} : x;", f"{best} = x {relation} {best} ? x : {best};",
        f"if (x {relation} {best}) {{ {best} = x; {payload} }}", f"if (!(x {relation} {best})) {{ {best} = x; {payload} }}",
        f"if (x {relation} {best} || x != x) {{ {best} = x; {payload} }}",
        f"{best} = {dice.choice(['fmin', 'fmax'])}{'f' * (of == 'float')}({best}, x);"])


def leave(draft: Draft, seen: str) -> str:
    """A jump out of the loop.  `seen` is a value that the loop may write."""
    dice, label = draft.dice, draft.name("done")
    jump = dice.choice(["break;", "break;", f"goto {label};", "return;"])
    draft.needs_function |= jump == "return;"
    if label in jump:
        draft.after_loop.insert(0, f"count += 100; {label}:;")
    if not draft.is_grid and dice.chance(0.2):  # the iterations after the last would read far outside an array
        draft.needs_every_step = True
        table, end = draft.block("until", "int", "n", False), draft.by_run([draft.n], [MARGIN, draft.n // 2, draft.n - 2])
        draft.before_each_run.append(f"for (int i = 0; i < n; i++) {table}[i] = i < {end} ? i : i == {end} ? -1 : WILD;")
        draft.opening.append(f"if ({table}[i] < 0) {jump} sum += {draft.values.sources[0].at(f'{table}[i]')};")
        return ""
    when = dice.one_of(lambda: rarely(draft), lambda: rarely(draft), lambda: f"{seen} % {dice.choice([13, 61])} == 0",
                       lambda: f"(sum += {draft.value()} % 9) > {2 * draft.n}")
    return f"if ({when}) {{ {dice.choice(['', f'last = {draft.index};', f'h += {draft.index};'])} {jump} }}"
