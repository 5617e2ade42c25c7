"""Steps that need the order, beside work that does not."""

from .draft import Draft


def work(draft: Draft, value: str) -> str:
    """A double that every machine computes alike."""
    return draft.dice.choice([f"sqrt({value} % 1000) / 7", f"1 / (sqrt({value} % 64) + 3)", f"steps({value}) / 3.0"])


def exact_sum(draft: Draft) -> str:
    dice, term = draft.dice, work(draft, draft.value())
    if dice.chance(0.4):
        text = f"{draft.variable('long double', '0')} += {term};"
    else:
        total, lost = draft.variable("double", "0"), draft.variable("double", "0")
        text = dice.choice([
            f"{{ double y = {term} - {lost}, t = {total} + y; {lost} = (t - {total}) - y; {total} = t; }}",
            f"{{ double y = {term}, t = {total} + y; if (fabs({total}) >= fabs(y)) {lost} += ({total} - t) + y; else {lost} += (y - t) + {total}; {total} = t; }}",
            f"{{ double y = {term}, t = {total} + y, z = t - {total}; {lost} += ({total} - (t - z)) + (y - z); {total} = t; }}"])
    return dice.choice([text, text, f"if ({draft.test()}) {text}", f"for (int k = 0; k < {dice.choice(['2', 'n % 3', draft.below(3)])}; k++) {text}"])


def generator(draft: Draft) -> str:
    dice, draw = draft.dice, draft.name("r")
    state = draft.variable("unsigned", "88172645")
    text = dice.choice([f"unsigned {draw} = {dice.choice(['rand()', 'random()', 'lrand48()', '1000 * drand48()'])};",
                        f"unsigned {draw} = {draft.test()} ? rand() : 5;", f"unsigned {draw} = rand() % 9; if ({draw} > 4) {draw} += rand();",
                        f"unsigned {draw}; do {draw} = rand() % 64; while ({draw} > 40);", f"unsigned {draw} = rand_r(&{state});",
                        f"{state} ^= {state} << 13; {state} ^= {state} >> 17; {state} ^= {state} << 5; unsigned {draw} = {state};"])
    draft.notes.append("note(rand());")
    draft.computed.append(draw)
    return f"{text} {draft.record(work(draft, draw), 'double')}"


def ordered_tail(draft: Draft) -> str:
    dice = draft.dice
    state, value = draft.variable("unsigned", "1"), f"(unsigned)(99 * ({work(draft, draft.value())}))"
    chain = draft.array("unsigned", "n + 2", limit=9)
    return dice.one_of(lambda: f"{state} = ({state} << 3 | {state} >> 29) ^ {value};",
                       lambda: f"{state} = {state} * {state} + {value}; {draft.record(state)}",
                       lambda: f"if ({state} % 3) {state} += {value}; else {state} = {state} / 2 + 1;",
                       lambda: f"{chain}[i + 2] = {chain}[i + 1] * {chain}[i] + {value};",
                       lambda: f"{draft.record(value)} if (++{state} % 64 == 0) printf(\"%u done\\n\", {state});",
                       lambda: f"{draft.record(value)} if (i * 10 / n != {state}) {{ {state} = i * 10 / n; printf(\"%u\\n\", {state}); }}",
                       lambda: draft.record(f"(long)((long double){value} / 3 * 1000)"))
