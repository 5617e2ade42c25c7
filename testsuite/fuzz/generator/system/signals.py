"""Plots in which a handler looks at what a region has written."""

from .stage import Stage


def handler(stage: Stage, ending: str) -> str:
    """Installs one that leaves the same digest however often it runs."""
    name = stage.function("handler", "void {}(int number)",
                          f"unsigned result = 0;\n{stage.look('result')}\nscene.digest = result >> 1;\n{ending}")
    return stage.dice.choice([f"on_signal(SIGALRM, {name});", f"signal(SIGALRM, {name});"])


def at_a_point(stage: Stage) -> str:
    """The signal arrives at a known place after the region."""
    dice, work = stage.dice, stage.work()
    timer = dice.choice(["set_timer(50, 0);", "ualarm(50, 0);"])
    block, unblock = "mask_signal(SIG_BLOCK, SIGALRM);", "mask_signal(SIG_UNBLOCK, SIGALRM);"
    early, late = dice.choice([
        ("", "raise(SIGALRM);"), ("", "pthread_kill(pthread_self(), SIGALRM);"),
        ("", "kill(getpid(), SIGALRM); while (scene.signals == t);"),
        (f"{block} raise(SIGALRM);", unblock), ("", f"{timer} while (scene.signals == t);"),
        (f"{block} {timer}", "{ sigset_t none; sigemptyset(&none); sigsuspend(&none); }")])
    ending = dice.choice(["", stage.touch(), "siglongjmp(scene.way_out, 1);", "write_number(result);",
                          "if (scene.signals == 2) { write_number(result); _exit(0); }",
                          "if (scene.signals == 2) { write_number(result); exit(0); }" if "raise" in late else ""])
    fence = "atomic_signal_fence(memory_order_seq_cst);"
    return (f"{handler(stage, f'scene.signals++; {ending}')}\nfor (int t = 0; t < 3; t++) {{\n{stage.before}\n{early}\n"
            f"h += {work}(data, t);\n{fence}\nif (!sigsetjmp(scene.way_out, 1)) {{ {late} }}\n{fence}\n"
            f"h += scene.digest;\n{stage.after}\n}}")


def at_any_time(stage: Stage) -> str:
    """A timer interrupts regions that repeat, and so change nothing that the handler reads."""
    dice, work = stage.dice, stage.work(is_repeatable=True)
    ticks, ending = dice.choice([(1, ""), (2, ""), (1, "siglongjmp(scene.way_out, 1);"), (1, "siglongjmp(scene.way_out, 1);"),
                                 (1, "write_number(result); _exit(0);")])
    busy = dice.choice(["data", "scene.spare"])
    return (f"{handler(stage, f'scene.signals++; {ending}')}\nint t = 0;\n{stage.round(work)}\n"
            f"if (!sigsetjmp(scene.way_out, 1)) {{\nset_timer({dice.randrange(20, 2000)}, {2000 * (ticks > 1)});\n"
            f"while (scene.signals < {ticks}) {work}({busy}, 0);\n}}\n"
            f"mask_signal(SIG_BLOCK, SIGALRM);\nset_timer(0, 0);\nh += scene.digest;\nt++;\n{stage.round(work)}")
