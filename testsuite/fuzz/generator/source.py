"""Puts programs in a file.  Its argument says which one runs."""


def source(header: str, programs: dict[int, str]) -> str:
    """The text for each seed defines program_SEED, and has the seed in the name of every other function."""
    calls = "".join(f"case {seed}: program_{seed}(argc - 2); return finish();\n" for seed in programs)
    return "\n".join([f'#include "{header}"\n', *programs.values(),
                      f"int main(int argc, char **argv)\n{{\nstart();\nswitch (atoi(argv[1])) {{\n{calls}}}\nreturn 1;\n}}\n"])
