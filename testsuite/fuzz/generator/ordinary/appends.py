"""Elements that take their places from counters, and the best of many candidates."""

from .draft import Draft

COUNTS = ["int", "int", "long", "unsigned", "size_t"]


def append(draft: Draft) -> str:
    dice, value, test = draft.dice, draft.value(), draft.test()
    out = draft.array(dice.choice(["int", "unsigned char", "long", "double"]), "4 * n + 8")
    count = draft.variable(dice.choice(COUNTS), dice.choice(["0", "0", "2"]))
    size = f"int size = {draft.below(4)}{dice.choice(['', '', '', ' - 1'])};"
    text = dice.choice([
        f"if ({test}) {out}[{count}++] = {value};", f"if ({test}) {{ {out}[{count}] = {value}; {count} += 1; }}",
        f"if ({test}) {out}[++{count}] = {value};", f"{out}[{count}] = {value}; {count} += {test};",
        f"if ({test}) {{ {out}[{count}++] = i; {out}[{count}++] = {value}; }}",
        f"if ({test}) {{ {out}[2 * {count}] = i; {out}[2 * {count} + {dice.choice([1, 1, 2])}] = {value}; {count}++; }}",
        f"if ({test}) {out}[{count}++] = i; if ({draft.test()}) {out}[{count}++] = {value};",
        f"if ({test}) {out}[4 * n + 7 - {count}++] = {value};",
        f"for (int k = 0; k < 3; k++) if (({value} + k) % 3) {out}[{count}++] = k + i;",
        f"{{ {size} for (int k = 0; k < size; k++) {out}[{count}++] = {value} + k; }}",
        f"{{ {size} for (int k = 0; k {dice.choice(['<', '<', '<='])} size; k++) {out}[{count} + k] = i + k; if (size > 0) {count} += size; }}",
        f"{{ int size = {draft.below(4)}; memset({out} + {count}, {value} % 64, size * sizeof *{out}); {count} += size; }}",
        f"if ({test} && {count} < {draft.each_run([0, 9, 200, 99999])}) {out}[{count}++] = {value};",
        f"if ({test}) {{ if ({count} < {draft.each_run([0, 9, 200, 99999])}) {out}[{count}] = {value}; {count}++; }}",
        f"if ({test}) {out}[{count}++] = {value}; else if ({count} > 0 && {draft.rare_test()}) {count}--;",
        f"if ({test}) {count}++; {out}[{count}] {dice.choice(['=', '+='])} {value} % 9;",
        f"if ({count} == 0 || {out}[{count} - 1] != {value} % 3) {out}[{count}++] = {value} % 3;",
        draft.record(f"{test} ? (long){count}++ : -1")])
    draft.computed.append(count)
    return text


def append_by_pointer(draft: Draft) -> str:
    dice, value, test = draft.dice, draft.value(), draft.test()
    out, is_falling = draft.array("struct entry", "2 * n + 1"), dice.chance(0.2)
    end = draft.variable("struct entry *", f"{out} + 2 * n" if is_falling else out, is_noted=False)
    draft.notes.append(f"note({end} - {out});")
    entry = f"(struct entry){{{value}, i, 1}}"
    if is_falling:
        return f"if ({test}) *--{end} = {entry};"
    return dice.choice([f"if ({test}) *{end}++ = {entry};", f"if ({test}) {{ {end}->key = {value}; {end}->part = i; {end}++; }}",
                        f"{end}->key = {value}; {end} += {test};", f"if ({test}) {{ {end}[1] = {end}[0] = {entry}; {end} += 2; }}"])


def append_and_grow(draft: Draft) -> str:
    items, count, room = draft.variable("int *", "NULL", is_noted=False), draft.variable("int", "0"), draft.variable("int", "0")
    draft.notes.append(f"digest({items}, {count} * sizeof(int)); note(h);")
    return (f"if ({draft.test()}) {{ if ({count} {draft.dice.choice(['==', '>='])} {room}) "
            f"{items} = realloc({items}, ({room} = 2 * {room} + 70) * sizeof(int)); {items}[{count}++] = {draft.value()}; }}")


def partition(draft: Draft) -> str:
    out, value = draft.array("int"), draft.value()
    low, high = draft.variable("int", "0"), draft.variable("int", "n")
    return f"if ({draft.test()}) {out}[{low}++] = {value}; else {out}[--{high}] = {value};"


def filter_in_place(draft: Draft) -> str:
    dice = draft.dice
    element = dice.choice(["int", "unsigned char", "long"])
    data = draft.array(element, "n + 2", limit=dice.choice([3, 50]))
    if dice.chance(0.25):
        end = draft.variable(f"{element} *", f"{data} + {dice.choice([0, 0, 1])}", is_noted=False)
        draft.notes.append(f"note({end} - {data});")
        return f"if ({data}[i] % 3) *{end}++ = {data}[i];"
    count = draft.variable(dice.choice(COUNTS), dice.choice(["0", "0", "1", "2"]))
    return dice.choice([f"if ({data}[i] % 3) {data}[{count}++] = {data}[i];", f"if ({draft.test()}) {data}[{count}++] = {data}[i] + 1;",
                        f"if ({data}[i + 1] != {data}[i]) {data}[{count}++] = {data}[i + 1]{dice.choice(['', '', ' + 1'])};",
                        f"if ({data}[i] & 1) {{ {data}[{count}++] = 7; {draft.record(f'{data}[i]')} }}"])


def by_key(draft: Draft) -> str:
    dice, value = draft.dice, draft.value()
    keys = dice.choice([1, 7, 64, 300, 1000])
    first, second = draft.array("int", str(keys)), draft.array("int", f"{keys} * 4")
    relation = dice.choice(["<", ">", "<=", ">="])
    depth = f"{draft.below(50)} - 25"
    body = dice.choice([
        f"if ({first}[key] < 4) {second}[key * 4 + {first}[key]++] = i;",
        f"int slot = {first}[key]++; if (slot < {dice.choice([4, 4, 5])} && key < {keys - 1}) {second}[key * 4 + slot] = {value};",
        draft.record(f"{first}[key]++"), f"{draft.record(f'{first}[key]')} {first}[key] = i;",
        f"int depth = {depth}; if (depth {relation} {first}[key]) {{ {first}[key] = depth; {second}[key] = i; }}",
        f"if (!{first}[key]) {{ {first}[key] = 1; {second}[key] = {value}; }}",
        f"if ({first}[key] % 2) {second}[(key + 1) % {keys}] += 3; {first}[key] += {value} % 5;",
        f"{first}[key] = ({first}[key] * 3 + {value}) % 1000;", f"{second}[i / 8 % {keys}] {dice.choice('|^')}= ({draft.test()}) << i % 8;"])
    return f"{{ int key = mix({draft.value()}, i / 3) % {keys}; {body} }}"


def best_of_several_keys(draft: Draft) -> str:
    dice = draft.dice
    kind = dice.choice(["int", "int", "long", "float", "double", "unsigned"])
    best, second, where = draft.variable(kind, "2"), draft.variable("int", "3"), draft.variable("long", "-1")
    found = draft.variable(dice.choice(["int", "bool"]), "0")
    better, tie = dice.choice("<>"), dice.choice(["<", ">", "<=", ">="])
    take = f"{{ {best} = x; {second} = y; {where} = i; }}"
    wins = f"x {better} {best} || (x == {best} && y {tie} {second})"
    candidate = f"oddities[{draft.below(2 if dice.chance(0.7) else 8)}]" if kind == "float" and dice.chance(0.5) else draft.below(5)
    text = dice.choice([
        f"if ({wins}) {take}", f"if (x {better} {best}) {take} else if (x == {best} && y {tie} {second}) {{ {second} = y; {where} = i; }}",
        f"if (x != {best} ? x {better} {best} : y {tie} {second}) {take}", f"if ({draft.test()} && ({wins})) {take}",
        f"if ({draft.rare_test()} || {wins}) {take}", f"if ({where} < 0 || {wins}) {take}",
        f"if (i == {dice.choice([0, 0, 9])} || {wins}) {take}", f"if (!{found} || x {better} {best}) {{ {take} {found} = 1; }}",
        f"if ({where} == -1 || x {better} {best}) {{ {best} = x; {where} = (long)i % 90 - {dice.choice([0, 1])}; }}",
        f"if ({draft.rare_test()}) {second} = 2; else if ({wins}) {take}",
        f"if (x {better}= {best} && y {tie} {second}) {take}", f"if (x {better} {best} || y {tie} {second}) {take}",
        f"if (x == {best} && y == {second} && {draft.test()}) break; if ({wins}) {take}",
        f"int won[2] = {{0, 0}}; if ({wins}) {{ won[y & 1] = 1; {take} }} {draft.record('won[0]')}"])
    return f"{{ {kind} x = {candidate}; int y = {draft.below(dice.choice([4, 90]))}; {text} }}"


def best_by_position(draft: Draft) -> str:
    """Only the place of the best is kept."""
    dice = draft.dice
    first, second = draft.array("int", "n + 1", limit=dice.choice([4, 900])), draft.array("short", "n + 1", limit=90)
    at, better = draft.variable(dice.choice(["int", "long"]), dice.choice(["0", "n"])), dice.choice(["<", ">", "<=", ">="])
    wins = f"{first}[i] {better} {first}[{at}]"
    return dice.choice([
        f"if ({wins}) {at} = i; {draft.record(at)}", f"if (!({wins})) continue; {at} = i;",
        f"if ({first}[i] {better[0]} {first}[{at}] || ({first}[i] == {first}[{at}] && {second}[i] {dice.choice(['<', '>='])} {second}[{at}])) {at} = i;",
        f"if ({wins} || {draft.rare_test()}) {at} = i;", f"{draft.record(wins)} if ({draft.test()}) {at} = i;"])
