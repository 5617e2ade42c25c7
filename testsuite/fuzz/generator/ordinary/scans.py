"""Variables that iterations both use and change: those that compose, and some that nearly do."""

from .draft import REALS, SIGNED, UNSIGNED, Draft


def extremum(draft: Draft, kind: str, old: str, new: str, term: str) -> str:
    dice, relation = draft.dice, draft.dice.choice(["<", ">", "<=", ">="])
    spellings = [f"{new} = e {relation} {old} ? e : {old};", f"{new} = {old} {relation} e ? {old} : e;",
                 f"if (e {relation} {old}) {new} = e;" + (f" else {new} = {old};" if new != old else "")]
    wider = dice.choice(SIGNED + UNSIGNED) if kind not in REALS and dice.chance(0.15) else kind
    return f"{{ {wider} e = {term}; {dice.choice(spellings)} }}"


def real_step(draft: Draft, kind: str, old: str, new: str) -> str:
    """Every order gives the same bits."""
    dice, term = draft.dice, draft.below(9)
    odd = f"{draft.rare_test()} ? oddities[{draft.below(8)}] : {term} - {dice.choice([0, 8])}"
    return dice.one_of(
        lambda: f"{new} = {old} + {term};", lambda: f"{new} = 0.5 * {term} + {old};", lambda: f"{new} = {old} - ({term} + 1);",
        lambda: f"{new} = {old} * ({term} % 2 ? -1 : 1);", lambda: f"{new} = {old} * ({term} % 3 - 1) + 0.25 + {term} * 4096 % 3;",
        lambda: extremum(draft, kind, old, new, f"{draft.below(9999)} - 5000"), lambda: extremum(draft, kind, old, new, odd),
        lambda: f"{new} = {dice.choice(['fmax', 'fmin'])}({old}, {draft.rare_test()} ? NAN : {draft.below(9999)} + 1);")


def wrapping_step(draft: Draft, old: str, new: str) -> str:
    dice, term = draft.dice, draft.value()
    odd = f"({draft.value()} | 1)"
    modulus = dice.choice(["7", "251", "1000", "65537", "2147483647", "1024", "4294967291U", "256"])
    return f"{new} = " + dice.choice([
        f"{old} * {odd}", f"{old} * 31U + {term}", f"{term} - {old}", f"({old} + {term}) * {odd}", f"(({old} + 0U) << 5) - {old} + {term}",
        f"{old} * 6364136223846793005UL + 1", f"({old} * 1103515245U + 12345) & 0x7fffffff", f"({old} + {term}) & 15",
        f"({old} * {dice.choice(['48271UL', '5U', '75UL', '69069U'])} + {dice.choice(['0', '74', term, f'(unsigned char){term}'])}) % {modulus}",
        f"({old} + 1U) % {modulus}", f"(unsigned char)({old} * 5U + {term})", f"({old} - {term}) % {modulus}",
        f"-({old} + 0U) + {term}", f"~{old} + {term}", f"{old} * 2U + {term} % 2", f"({old} + 0U) << 1 | {term} % 2",
        f"{old} / 2 + {term}", f"({old} ^ {term}) * 16777619U"]) + ";"


def step(draft: Draft, kind: str, old: str, new: str) -> str:
    dice = draft.dice
    if kind in REALS:
        return real_step(draft, kind, old, new)
    if kind in UNSIGNED and dice.chance(0.5):
        return wrapping_step(draft, old, new)
    return dice.one_of(
        lambda: f"{new} = {old} + {draft.below(100)};", lambda: f"{new} = {draft.below(9)} - 4 + {old};",
        lambda: f"{new} = {old} - {draft.below(9)};", lambda: f"{new} = {old} + ({draft.test()});",
        lambda: f"{new} = {old} {dice.choice('^|')} 1 << {draft.below(31)};", lambda: f"{new} = {old} & ~(1 << {draft.below(31)});",
        lambda: f"{new} = ({old} + {draft.below(9)} - {dice.choice([0, 0, 2])}) % {dice.choice([5, 16, 100])};",
        lambda: extremum(draft, kind, old, new, f"(int)mix({draft.value()}, i) % 70000 - 300"))


def segmented(draft: Draft, kind: str, old: str, new: str) -> str:
    dice, plain = draft.dice, step(draft, kind, old, new)
    if dice.chance(0.55):
        return plain
    start = dice.choice(["1", f"{draft.below(50)} + 1"])
    spellings = [f"if ({draft.test()}) {new} = {start}; else {plain}"]
    if new == old:
        spellings += [f"if ({draft.test()}) {plain}", f"if ({draft.test()}) {new} = {start}; {plain}",
                      f"{plain} if ({draft.test()}) {new} = {start};", f"if ({draft.test()}) {new} = {start};",
                      f"for (int k = 0; k < {dice.choice(['2', draft.below(3)])}; k++) {plain}",
                      f"{plain} if ({new} > 90) {new} = 3;"]
        if kind not in REALS:
            spellings.append(f"if ({draft.test()}) {plain} else {step(draft, kind, old, new)}")
    return dice.choice(spellings)


def through_scalar(draft: Draft) -> str:
    dice = draft.dice
    kind = dice.choice(UNSIGNED + SIGNED + REALS)
    variable = draft.variable(kind, dice.choice(["1", draft.each_run([1, 7, 100, -3])]))
    lines = [segmented(draft, kind, variable, variable), draft.record(variable, kind)]
    dice.shuffle(lines)
    if kind not in REALS:
        draft.computed.append(variable)
    return "\n".join(lines)


def through_element(draft: Draft) -> str:
    dice = draft.dice
    kind = dice.choice(UNSIGNED + SIGNED + REALS)
    if dice.chance(0.3):
        array = draft.array(kind)
        first, before = ("i == 0", "i - 1") if draft.step > 0 else ("(int)i == n - 1", "i + 1")
        return f"if ({first}) {array}[i] = 1; else {segmented(draft, kind, f'{array}[{before}]', f'{array}[i]')}"
    array = draft.array(kind, "n + 1")
    old, new = (f"{array}[i]", f"{array}[i + 1]")[::draft.step]
    draft.before.append(f"{array}[{0 if draft.step > 0 else 'n'}] = 3;")
    if kind not in REALS and dice.chance(0.3):
        draft.before.append(f"for (int k = 0; k < n; k++) {array}[k] = k % 5;")
        return f"{dice.choice(['', f'if ({draft.test()}) '])}{new} {dice.choice(['+', '^', '|', ''])}= {old};"
    text = segmented(draft, kind, old, new)
    if kind not in REALS:
        draft.computed.append(dice.choice([old, new]))
    return text


def previous_value(draft: Draft) -> str:
    """A difference, or the last element that passed a test."""
    if draft.dice.chance(0.6):
        last, value = draft.variable("unsigned", "0"), draft.value()
        return f"{draft.record(f'{value} - {last}')} {last} = {value};"
    source = draft.array("short", limit=999)
    latest = draft.variable("short *", "NULL", is_noted=False)
    draft.notes.append(f"note({latest} ? {latest} - {source} : -1);")
    return f"if ({draft.test()}) {latest} = &{source}[i]; {draft.record(f'{latest} ? *{latest} : -1')}"


def state_flag(draft: Draft) -> str:
    """As in counting words."""
    dice = draft.dice
    inside, count = draft.variable(dice.choice(["int", "bool"]), dice.choice(["0", "0", "1", "2"])), draft.variable("int", "0")
    draft.computed.append(count)
    return dice.choice([f"if ({draft.test()}) {inside} = 0; else if (!{inside}) {{ {inside} = 1; {count}++; }}",
                        f"if ({draft.test()}) {{ if ({inside}) {{ {inside} = 0; {count}++; }} }} else {inside} = 1;",
                        f"if ({draft.test()}) {inside} = !{inside}; {count} += {inside};"])
