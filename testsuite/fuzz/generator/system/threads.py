"""Plots with several threads or processes."""

from .stage import Stage

STREAM_WRITES = ['fputs("x\\n", c->out);', 'fprintf(c->out, "%c\\n", \'x\');', 'fwrite("x\\n", 1, 2, c->out);',
                 "putc('x', c->out); putc('\\n', c->out);"]
STREAM_READS = ["char line[4]; if (!fgets(line, 4, c->in)) abort();", "getc(c->in); getc(c->in);",
                "char line[2]; if (fread(line, 1, 2, c->in) != 2) abort();",
                'char line[2]; if (fscanf(c->in, "%2c", line) != 1) abort();',
                "char *line = 0; size_t room = 0; if (getline(&line, &room, c->in) != 2) abort(); free(line);"]
ORDERS = ["relaxed", "relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"]


def way_to_signal(stage: Stage) -> tuple[str, str]:
    """How to send on the channel `c`, and how to wait for that."""
    dice, lock, unlock = stage.dice, "pthread_mutex_lock(&c->mutex);", "pthread_mutex_unlock(&c->mutex);"
    release, acquire = dice.choice([("release", "acquire"), ("seq_cst", "seq_cst")])
    stream = (f"{dice.choice(STREAM_WRITES)} fflush(c->out);", dice.choice(STREAM_READS))

    def poll(sent: str) -> str:
        return f"while ({sent} == c->received) sched_yield(); c->received++;"

    return dice.choice([
        stream, stream, stream, stream,
        (f"{lock} c->sent++; pthread_cond_signal(&c->condition); {unlock}",
         f"{lock} while (c->sent == c->received) pthread_cond_wait(&c->condition, &c->mutex); c->received++; {unlock}"),
        ("pthread_spin_lock(&c->spin); c->sent++; pthread_spin_unlock(&c->spin);",
         "for (int sent = c->received; sent == c->received; sched_yield()) if (!pthread_spin_trylock(&c->spin)) "
         "{ sent = c->sent; pthread_spin_unlock(&c->spin); } c->received++;"),
        ("pthread_barrier_wait(&c->barrier);", "pthread_barrier_wait(&c->barrier);"),
        ("sem_post(&c->semaphore);", "sem_wait(&c->semaphore);"),
        ('if (write(c->ends[1], "x", 1) != 1) abort();', "char got; if (read(c->ends[0], &got, 1) != 1) abort();"),
        ('dprintf(c->ends[1], "x");', "getc_unlocked(c->in);"),
        ("eventfd_write(c->event, 1);", "eventfd_t got; eventfd_read(c->event, &got);"),
        (f"atomic_fetch_add_explicit(&c->flag, 1, memory_order_{release});",
         poll(f"atomic_load_explicit(&c->flag, memory_order_{acquire})")),
        ("atomic_thread_fence(memory_order_release); atomic_fetch_add_explicit(&c->flag, 1, memory_order_relaxed);",
         poll("atomic_load_explicit(&c->flag, memory_order_relaxed)") + " atomic_thread_fence(memory_order_acquire);"),
        ("__sync_fetch_and_add(&c->sent, 1);", poll("__sync_fetch_and_add(&c->sent, 0)"))])


def channel(stage: Stage, number: int) -> tuple[str, str]:
    send, receive = (f"{{ struct channel *c = &scene.channels[{number}]; {code} }}" for code in way_to_signal(stage))
    return send, receive


def beside(stage: Stage, body: str, others: int, first: str) -> str:
    """Others run the body while the first thread runs its own code.  Each has a number `me` and a `result`."""
    member = stage.function("member", "void *{}(void *number)",
                            f"int me = (int)(long)number; unsigned result = 0;\n{body}\n"
                            "scene.common->results[me] = result; return 0;")
    each = f"for (long me = 1; me <= {others}; me++)"
    stage.has_processes = stage.dice.chance(0.25)
    if stage.has_processes:
        return f"{each} if (!fork()) {{ {member}((void *)me); _exit(0); }}\n{first}\n{each} h += wait_for_child();"
    return (f"pthread_t threads[MOST_MEMBERS];\n{each} pthread_create(&threads[me], 0, {member}, (void *)me);\n{first}\n"
            f"{each} pthread_join(threads[me], 0);")


def hand_over(stage: Stage) -> str:
    """Two sides take turns with the data."""
    dice, work, rounds = stage.dice, stage.work(), f"for (int t = 0; t < {stage.dice.choice([2, 3])}; t++)"
    (give, take), (give_back, take_back) = channel(stage, 0), channel(stage, 1)
    reply = dice.choice([stage.touch(), f"result += {work}(data, t + 7);"])
    return beside(stage, f"{rounds} {{\n{take}\n{stage.look('result')}\n{reply}\n{give_back}\n}}", 1,
                  f"{rounds} {{\n{stage.before}\nh += {work}(data, t);\n{give}\n{take_back}\n{stage.after}\n"
                  f"{dice.choice(['', stage.look('h')])}\n}}")


def atomic_update(stage: Stage, member: str) -> str:
    """One whose final result no order changes, if it is the only kind that its member gets."""
    dice, value, order = stage.dice, stage.value(), stage.dice.choice(ORDERS)
    place = f"common->{member}" + (dice.choice(["[keys[i] % BINS]", "[i % BINS]", "[1]"]) if member in ("bins", "plain") else "")
    operation, sign = dice.choice([("add", "+"), ("add", "+"), ("sub", "-"), ("xor", "^"), ("or", "|")])
    operand = f"1u << ({value} + me * 9) % 32" if operation == "or" else f"{value} + me"
    if member == "plain":
        return dice.choice([f"__atomic_fetch_{operation}(&{place}, {operand}, __ATOMIC_{order.upper()});",
                            f"__atomic_{operation}_fetch(&{place}, {operand}, __ATOMIC_{order.upper()});",
                            f"__sync_fetch_and_{operation}(&{place}, {operand});"])
    if member == "real":
        return (f"{{ double old = {place}; while (!atomic_compare_exchange_weak_explicit(&{place}, &old, old + {value} % 9, "
                f"memory_order_{order}, memory_order_relaxed)); }}")
    of = {"wide": "unsigned long", "narrow": "unsigned char"}.get(member, "unsigned")
    return dice.choice([
        *[f"atomic_fetch_{operation}_explicit(&{place}, {operand}, memory_order_{order});"] * 3,
        f"{place} {sign}= {operand};", f"{place}++;",
        f"{{ {of} x = {value} + me, old = atomic_load_explicit(&{place}, memory_order_relaxed); while (old < x && "
        f"!atomic_compare_exchange_strong_explicit(&{place}, &old, x, memory_order_{order}, memory_order_relaxed)); }}"])


def shared_step(stage: Stage) -> str:
    dice = stage.dice
    ticket = f"atomic_fetch_add_explicit(&common->total, 1, memory_order_{dice.choice(ORDERS)})"
    return dice.one_of(
        *[lambda: " ".join(atomic_update(stage, member)
                           for member in dice.sample(["total", "bins", "plain", "wide", "narrow", "real"], dice.choice([1, 2])))] * 5,
        lambda: f"marks[{ticket} % (MOST_MEMBERS * n)]++;",
        lambda: "marks[keys[i] % 2] += 1; "
                "common->total += atomic_exchange(&marks[keys[i] % 2], 0);",
        lambda: "while (atomic_exchange_explicit(&common->lock, 1, memory_order_acquire)); "
                f"common->guarded[keys[i] % BINS] += {stage.value()}; atomic_store_explicit(&common->lock, 0, memory_order_release);")


def share_atomics(stage: Stage) -> str:
    """All update the same atomic objects at once, in regions or on the host."""
    dice, loop = stage.dice, f"for (int i = 0; i < n; i++) {{ {shared_step(stage)} }}"
    names = "struct common *common = scene.common; _Atomic unsigned *marks = scene.marks; int *keys = scene.keys;"
    marked = stage.function("update", "void {}(int me)", f"{names}\n#pragma offload\n{loop}")
    other = stage.function("update", "void {}(int me)", f"{names}\n{loop}") if dice.chance(0.3) else marked
    (go, wait), rounds = channel(stage, 0), f"for (int t = 0; t < {dice.choice([2, 3])}; t++)"
    others, pause = dice.choice([1, 1, 2]), dice.choice(["", "sched_yield();"])
    # The second member starts when the first has updated the objects once, and perhaps holds a copy.
    return beside(stage, f"if (me == 1) {wait}\n{rounds} {{ {other}(me); {pause} }}", others,
                  f"{rounds} {{\n{stage.before}\n{marked}(0);\nif (t == 0) {go}\n{pause}\n{stage.after}\n}}")


def publish(stage: Stage) -> str:
    """Iterations release their elements one by one, to a reader that is already waiting."""
    dice = stage.dice
    store = dice.choice(["atomic_store_explicit(&marks[i], 1, memory_order_release);", "marks[i] = 1;",
                         "atomic_fetch_add_explicit(&marks[i], 1, memory_order_acq_rel);"])
    work = stage.function("publish", "void {}(_Atomic unsigned *marks)",
                          f"#pragma offload\nfor (int i = 0; i < n; i++) {{ data[i] = {stage.value()}; {store} }}")
    done, wait = channel(stage, 0)
    return beside(stage, "for (int i = 0; i < n; i++) {\n"
                  "while (!atomic_load_explicit(&scene.marks[i], memory_order_acquire)) sched_yield();\n"
                  f"result = result * 31 + data[i];\n}}\n{done}", 1,
                  f"int t = 0;\n{stage.before}\n{work}(scene.marks);\n{wait}\n{stage.after}")


def share_array(stage: Stage) -> str:
    """All write their own elements of one array at once."""
    dice = stage.dice
    members = dice.choice([2, 3])
    part, own = dice.choice([(f"int i = me; i < n; i += {members}", "data[i]"),
                             (f"int i = me * n / {members}; i < (me + 1) * n / {members}; i++", "data[i]"),
                             ("int i = 0; i < n; i++", "((unsigned char *)data)[i * 4 + me]"),
                             ("int i = 0; i < n; i++", f"data[keys[i] / {members + 1} * {members} + me]")])
    work = stage.function("part", "void {}(int me, unsigned t)",
                          f"int *keys = scene.keys;\n#pragma offload\nfor ({part}) {own} += {stage.value()} + t;")
    rounds = "for (int t = 0; t < 2; t++)"
    return beside(stage, f"{rounds} {work}(me, t);", members - 1, f"{rounds} {{\n{stage.before}\n{work}(0, t);\n{stage.after}\n}}")
