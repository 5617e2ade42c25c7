"""Iterations that leave the loop, or that do what a GPU cannot."""

from .draft import Draft


def leave(draft: Draft) -> str:
    """A statement that leaves at once."""
    dice = draft.dice
    way = dice.choice(["break"] * 4 + ["return", "goto", "goto", "exit"])
    draft.needs_label |= way == "goto"
    found = f"{draft.variable('long', '-1')} = i; " if dice.chance(0.6) else ""
    return "{ " + found + {"break": "break;", "return": "return i;", "goto": "goto left;", "exit": "note(i); exit(0);"}[way] + " }"


def early_exit(draft: Draft) -> str:
    dice = draft.dice
    if dice.chance(0.2):
        flag = draft.variable(dice.choice(["int", "bool", "char"]), "0")
        set_it = dice.choice([f"if ({draft.rare_test()}) {flag} = 1;", f"if ({draft.rare_test()}) {flag} = i % 3;",
                              f"{flag} = {draft.rare_test()};", f"{flag} |= {draft.rare_test()};"])
        if dice.chance(0.6):
            draft.conditions.append(f"!{flag}")
            return set_it
        return f"if ({flag}) {dice.choice(['break', 'continue'])}; {set_it}"
    if dice.chance(0.1):
        draft.conditions.append(f"!({draft.marked()[0]})")
        return ""
    if dice.chance(0.15):
        written = draft.array("unsigned", "n + 1", limit=100)
        return f"{written}[i] += {draft.value()}; if ({written}[i + {dice.choice([0, 0, 1])}] % 211 == 150) {leave(draft)}"
    if dice.chance(0.15):
        total = draft.variable("long", "0")
        return f"{total} += {draft.below(9)}; if ({total} > {draft.each_run([0, 100, 3000, 999999])}) {leave(draft)}"
    if dice.chance(0.15):
        return f"for (int k = 0; k < 3; k++) if (k == {draft.below(3)} && {draft.rare_test()}) {leave(draft)}"
    return f"if ({draft.rare_test()}) {leave(draft)}"


def exit_before_garbage(draft: Draft) -> str:
    """The iterations that do not run would trap, never end, or write where they must not."""
    dice = draft.dice
    test, place = draft.marked()
    numbers, table, total = draft.array("int", limit=8), draft.array("int", "8", limit=50), draft.variable("unsigned", "0")
    number, holder = f"{numbers}[i]", draft.name("s")
    garbage, use = dice.choice([
        ("WILD", f"{total} += {table}[{number}];"), ("-WILD", f"{table}[{number}] += 2;"), ("9", f"{table}[{number}] = i;"),
        ("-1", f"{total} += 1000 / ({number} + 1);"), ("-1", f"for (unsigned k = {number} * 2; k != 0 && k != 77; k -= k < 99 ? 2 : 0) {total}++;"),
        ("WILD", f"for (int k = 0; k < {number}; k++) {total} += {table}[k];"), ("WILD", f"{total} += depth({number}, i);"),
        ("WILD", f"{{ int own[8] = {{0}}; own[{number}] = i; {total} += own[i % 8]; }}"),
        ("WILD", f"{{ int *at = i % 2 ? {table} + {number} : {numbers} + i; {total} += *at; }}"),
        ("11", f"{holder}.near[{number}] += 1;"), ("-3", f"{holder}.far[{number}] += 1;")])
    if holder in use:
        draft.outside.append(f"static struct {{ int near[8], between[8], far[8]; }} {holder};")
        draft.before.append(f"watch(&{holder}, 24, sizeof(int), 9);")
    draft.before.append(f"spoil({numbers}, n, {place}, {draft.step}, {garbage});")
    if dice.chance(0.5):  # then no search can go ahead
        written = draft.array("int")
        test = f"({written}[i] += {test}) + steps({written}[i]) % 1"
    again = f" if ({total} == 123456) break;" if dice.chance(0.3) else ""
    return f"if ({test}) {leave(draft)} {use}{again}"


def sentinel(draft: Draft) -> str:
    """The bound lies far beyond the arrays, or there is none."""
    if draft.step < 0:
        return early_exit(draft)
    text = draft.array("char", "n + 1")
    draft.before.append(f"memset({text}, 'x', n);")
    draft.bound = draft.dice.choice(["", "1000000", "n + 70"])
    draft.conditions.insert(0, draft.dice.choice([f"{text}[i]", f"{text}[i] != 0"]))
    return ""


def cold_path(draft: Draft) -> str:
    dice, test = draft.dice, draft.rare_test()
    if dice.chance(0.3):
        argument = draft.each_run([1, 1, 1, 5, -1])
        cell = draft.array("int", "n + 1", limit=5)
        return dice.choice([f"assert({draft.value()} % 8 < {argument} + 9U);", f"if ({argument} < 0) {{ puts(\"bad\"); exit(0); }}",
                            f"if ({argument} > 7 || {cell}[0] > 7) abort();",
                            f"if ({cell}[n / 2] < 0) exit(0); ({cell} + {argument} / 9)[i] = {argument};"])
    seen = draft.array("int")
    draft.before.append(f"keep({seen}, n * sizeof *{seen});")
    counter = draft.variable("int", "0")
    action = dice.one_of(lambda: "log_event(i);", lambda: f"{{ log_event({counter}++); continue; }}", lambda: f"{counter} += inspect(1) % 8;",
                         lambda: f"{{ printf(\"%d\\n\", (int)i); fflush(stdout); }}",
                         lambda: draft.function("void", "long at", "char line[32]; snprintf(line, 32, \"at %ld\", at); puts(line);") + "(i);")
    lines = [f"if ({test}) {action}", f"{seen}[i] = {draft.value()};"]
    dice.shuffle(lines)
    return "\n".join(lines)


def first_use(draft: Draft) -> str:
    dice, index = draft.dice, draft.below(16)
    fill = "for (int k = 0; k < 16; k++) table[k] = k * k + 1;"
    if dice.chance(0.3):
        ready, table = draft.variable("int", draft.each_run([0, 0, 1])), draft.array("int", "16")
        return f"if (!{ready}) {{ {fill.replace('table', table)} {ready} = 1; }} {draft.record(f'{table}[{index}]')}"
    body = dice.choice([f"static int table[16], ready; if (!ready) {{ {fill} ready = 1; }}",
                        f"static int table[16]; static bool first = true; if (first) {{ first = false; {fill} }}",
                        f"static int *table; if (table == NULL) {{ table = malloc(16 * sizeof *table); {fill} }}",
                        f"static int table[16]; if (table[0] == 0) {fill}",
                        "static int table[16]; if (!table[at]) table[at] = at * at + 1;"])
    use = draft.record(f"{draft.function('int', 'int at', f'{body} return table[at];')}({index})")
    return f"if ({draft.test()}) {use}" if dice.chance(0.3) else use
