"""Puts an ordinary program together."""

from collections.abc import Callable

from . import appends, remainders, scans, stops
from .draft import RUNS, Draft


def library_work(draft: Draft) -> str:
    """Callbacks, allocation, sorting and wide numbers."""
    a, b = draft.value(), draft.value()
    name = draft.name("w")
    call = draft.dice.choice([f"operations[{b} % 3]({a}, i)", f"through_heap({a}, {b})", f"median({a}, {b})", f"across_lanes({a}, {b})",
                              f"far_mix({a}, {b})", f"depth({b} % 4, {a})", f"toupper({a} % 128) + !isdigit({b} % 128)",
                              f"((unsigned __int128){a} * 0x9e3779b97f4a7c15 >> 64)"])
    draft.computed.append(name)
    return f"unsigned {name} = {call}; {draft.record(name)}"


def scratch(draft: Draft) -> str:
    """Each iteration fills a part of it."""
    dice, name, total = draft.dice, draft.name("g"), draft.name("w")
    space = draft.array("int", "8", limit=50)
    draft.computed.append(total)
    fill = dice.choice([f"for (int k = 0; k < 8; k++) if ({draft.value()} >> k & 1) {space}[{name}++] = i + k;",
                        f"for (; {name} < {draft.below(9)}; {name}++) {space}[{name}] = i * 3 + {name};"])
    return (f"int {name} = 0; unsigned {total} = 0; {fill} "
            f"for (int k = 0; k < {name}{dice.choice(['', '', '', ' % 8 + 1'])}; k++) {total} += {space}[k] * k; {draft.record(total)}")


def bystander(draft: Draft) -> str:
    """What is parallel by itself, and must be neither lost nor doubled."""
    value = draft.value()
    return draft.dice.one_of(lambda: f"{draft.variable('unsigned', '0')} += {value};", lambda: f"{draft.array('unsigned', limit=9)}[i] += {value};",
                             lambda: f"{draft.array('int', '13')}[{value} % 13]++;", lambda: f"if ({draft.test()}) {draft.variable('long', '-1')} = i;",
                             lambda: f"if ({draft.rare_test()}) printf(\"%u\\n\", {value});", lambda: f"if ({draft.test()}) continue;",
                             lambda: f"{draft.array('int', '13')}[{value} % 13] = i;")


FORMS: dict[Callable[[Draft], str], int] = {
    scans.through_scalar: 16, scans.through_element: 8, scans.previous_value: 2, scans.state_flag: 2,
    appends.append: 10, appends.append_by_pointer: 3, appends.append_and_grow: 1, appends.partition: 1,
    appends.filter_in_place: 3, appends.by_key: 6,
    appends.best_of_several_keys: 5, appends.best_by_position: 2,
    stops.early_exit: 8, stops.exit_before_garbage: 6, stops.sentinel: 2, stops.cold_path: 6, stops.first_use: 3,
    remainders.exact_sum: 3, remainders.generator: 3, remainders.ordered_tail: 3, library_work: 4, scratch: 2}


class OrdinaryProgram:
    def __init__(self, seed: int) -> None:
        self.draft = Draft(seed)
        self.dice = self.draft.dice

    def head(self) -> str:
        draft, dice = self.draft, self.dice
        kind = dice.choice(["int", "int", "long"] + (["unsigned", "size_t"] if draft.step > 0 else []))
        first = f"i = {0 if draft.step > 0 else 'n - 1'}"
        if dice.chance(0.3):
            draft.before.append(f"{kind} i;")
            draft.notes.append("note(i);")
        else:
            first = f"{kind} {first}"
        tests = ["i >= 0"] if draft.step < 0 else [f"i {dice.choice(['<', '<', '<', '!='])} {draft.bound}"] if draft.bound else []
        return f"for ({first}; {' && '.join(tests + draft.conditions)}; {'i++' if draft.step > 0 else 'i--'})"

    def text(self) -> str:
        draft, dice = self.draft, self.dice
        forms = dice.choices(list(FORMS), list(FORMS.values()), k=dice.choice([1, 1, 1, 1, 2, 2, 2, 3]))
        forms += [bystander] * dice.choice([0, 0, 1])
        dice.shuffle(forms)
        body = [form(draft) for form in forms]
        head, name = self.head(), draft.name("loop")
        return "\n".join([
            *draft.outside, f"static long {name}(int n, int run)\n{{", *draft.before, "#pragma offload", f"{head} {{", *body, "}",
            *(["note(-7);", "left:"] if draft.needs_label else []), *draft.notes, "return -1;\n}",
            f"static void program_{draft.seed}(int zero)\n{{", f"for (int run = zero; run < {RUNS}; run++) {{",
            f"note({name}((int[]){{{', '.join(map(str, draft.sizes))}}}[run], run));", "show_watched();\n}\n}\n"])
