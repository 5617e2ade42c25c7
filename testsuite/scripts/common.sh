# What the scripts share.  They source it, from the project's root.
# shellcheck shell=bash
set -euo pipefail

fail() {
    echo "$*" >&2
    exit 1
}

has_simulator() {
    [[ -e $OFFLOAD_BUILD/sim/libcuda.so.1 ]]
}

# Builds for a machine's own GPU, or its CPU.
plugin_cc() {
    "$CC" -fplugin="$OFFLOAD_BUILD/offload.so" -Iinclude "$@" -L"$OFFLOAD_BUILD" \
        -Wl,-rpath,"$OFFLOAD_BUILD" -loffload -lm
}

# Builds for the simulated GPU if there is one.  DEVICES lists where the result can run.
if has_simulator; then
    export DEVICES="cpu gpu"
    any_cc() { testsuite/simcc "$@" -lm; }
else
    export DEVICES=cpu
    any_cc() { plugin_cc "$@"; }
fi

# prints TEXT COMMAND...: the command succeeds, and its output holds the text.
prints() {
    local said
    said=$("${@:2}" 2>&1) || fail "${*:2} failed: $said"
    [[ $said == *"$1"* ]] || fail "${*:2} did not print '$1': $said"
}

# fails_with TEXT COMMAND...: the same, but the command fails.
fails_with() {
    local said
    said=$("${@:2}" 2>&1) && fail "${*:2} succeeded: $said"
    [[ $said == *"$1"* ]] || fail "${*:2} did not print '$1': $said"
}

# The g++, gfortran or gcov that goes with CC.
sibling_of_gcc() {
    local name=${CC##*/}
    echo "${CC%"$name"}${name/gcc/$1}"
}
