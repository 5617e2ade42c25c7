"""Memory that the C library or the kernel keeps using, in the same block as a program's data."""

from dataclasses import dataclass

from .stage import Stage

ROOM = 512  # bytes for each


@dataclass
class Tenant:
    """Code of the first thread.  `t` counts its rounds."""

    opening: str
    before: str = ""  # a region
    after: str = ""
    closing: str = ""


def letters(stage: Stage, is_written: bool) -> str:
    """A function with a region that reads or writes text."""
    body = f"text[i] = 'a' + ({stage.value()} + t) % 26;" if is_written else "sum += text[i] * (i + t);"
    return stage.function("letters", "unsigned {}(char *text, int length, unsigned t)",
                          f"unsigned sum = 0;\n#pragma offload\nfor (int i = 0; i < length; i++) {body}\nreturn sum;")


def read_text(stage: Stage, text: str, length: str) -> str:
    return stage.dice.one_of(lambda: f"h += {letters(stage, False)}({text}, {length}, t);",
                             lambda: f"digest({text}, {length});")


def put(stage: Stage, stream: str) -> str:
    ways = [f'fprintf({stream}, "round %d\\n", t);', f'fputs("some text\\n", {stream});', f"putc('a' + t, {stream});",
            f'fwrite("bytes\\n", 1, 6, {stream});', f"putc_unlocked('A' + t, {stream});"]
    return stage.dice.choice(ways + ['printf("round %d\\n", t);', 'puts("a line");', "putchar('a' + t);"] * (stream == "stdout"))


def output_buffer(stage: Stage, room: str) -> Tenant:
    mode = stage.dice.choice(["_IOFBF", "_IOFBF", "_IOLBF"])
    return Tenant(f"setvbuf(stdout, {room}, {mode}, {stage.dice.choice([128, ROOM])});", put(stage, "stdout"), put(stage, "stdout"))


def input_buffer(stage: Stage, room: str) -> Tenant:
    return Tenant(f"int ends[2]; if (pipe(ends)) abort(); FILE *feed = fdopen(ends[0], \"r\"); setvbuf(feed, {room}, _IOFBF, {ROOM});",
                  'dprintf(ends[1], "%d %d\\n", t, t * 7); { int got; if (fscanf(feed, "%d", &got) == 1) h += got; }',
                  "h += getc(feed); h = h * 31 + getc(feed); while (getc(feed) != '\\n');", "fclose(feed);")


def written_stream(stage: Stage, room: str) -> Tenant:
    """It may stand in for stdout, as in a test harness."""
    dice = stage.dice
    buffering, flush = dice.choice([("setbuf(memory, NULL);", ""), ("", "fflush(memory);")])
    write = dice.one_of(lambda: put(stage, "memory"),
                        lambda: f"{{ FILE *real = stdout; stdout = memory; {put(stage, 'stdout')} stdout = real; }}")
    return Tenant(f'FILE *memory = fmemopen({room}, {ROOM}, "w"); {buffering}', f"{write} {flush}",
                  f"{write} {flush} {read_text(stage, room, '64')}", f"fclose(memory); digest({room}, {ROOM});")


def read_stream(stage: Stage, room: str) -> Tenant:
    read = stage.dice.choice(["h = h * 31 + getc(script);", "{ char got[5]; digest(got, fread(got, 1, 5, script)); }",
                              "{ char got[5]; if (fgets(got, 5, script)) digest(got, 4); }"])
    return Tenant(f'FILE *script = fmemopen({room}, {ROOM}, "r"); setbuf(script, NULL);',
                  f"{letters(stage, True)}({room}, 32, t); {read}", read, "fclose(script);")


def growing_stream(stage: Stage, room: str) -> Tenant:
    return Tenant(f"char **grown = (char **)({room}); size_t *size = (size_t *)({room} + 8); FILE *growing = open_memstream(grown, size);",
                  put(stage, "growing"), f"{put(stage, 'growing')} fflush(growing); {read_text(stage, '*grown', '*size')}",
                  "fclose(growing); digest(*grown, *size);")


def random_state(stage: Stage, room: str) -> Tenant:
    draw = f"h = h * 31 + {stage.dice.choice(['random', 'rand'])}();"
    return Tenant(f"initstate({stage.dice.number()}, {room}, {stage.dice.choice([8, 32, 128, 256])});", draw, draw, draw)


def jump_buffer(stage: Stage, room: str) -> Tenant:
    """A stale buffer would lead to the wrong place."""
    of, save, jump = stage.dice.choice([("jmp_buf", "setjmp(*place)", "longjmp"), ("jmp_buf", "_setjmp(*place)", "_longjmp"),
                                        ("sigjmp_buf", "sigsetjmp(*place, 1)", "siglongjmp")])
    return Tenant(f"{of} *place = ({of} *)({room});", f"if ({save}) abort();",
                  f"if (!{save}) {{ {stage.dice.choice(['', 'getegid();', 'h += data[1];'])} {jump}(*place, 1); }}")


def tokens(stage: Stage, room: str) -> Tenant:
    take = f"h = h * 31 + (strtok(NULL, \" \") - ({room}));"
    return Tenant(f'strtok(strcpy({room}, "{" ".join("x" * stage.dice.number(5) for _ in range(20))}"), " ");',
                  take, take, f"digest({room}, 64);")


def variable(stage: Stage, room: str) -> Tenant:
    return Tenant(f'putenv(strcpy({room}, "SCENE={"x" * 32}"));', f"{letters(stage, True)}({room} + 6, 32, t);",
                  'digest(getenv("SCENE"), 32);')


def pending_read(stage: Stage, room: str) -> Tenant:
    """The bytes arrive while the region's results may be on the device."""
    request = stage.dice.choice(["&(struct aiocb){0}", f"(struct aiocb *)({room} + 64)"])
    return Tenant(f"int tube[2]; if (pipe(tube)) abort(); struct aiocb *request = {request};",
                  f"*request = (struct aiocb){{.aio_fildes = tube[0], .aio_buf = {room}, .aio_nbytes = 8, "
                  ".aio_sigevent.sigev_notify = SIGEV_NONE}; aio_read(request);",
                  'dprintf(tube[1], "%8d", t); while (aio_error(request) == EINPROGRESS) sched_yield(); '
                  f"digest({room}, aio_return(request));")


TENANTS = [output_buffer, input_buffer, written_stream, read_stream, growing_stream, random_state, jump_buffer, tokens,
           variable, pending_read]
