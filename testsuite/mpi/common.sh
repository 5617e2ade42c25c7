#!/usr/bin/env bash
# What the MPI tests share.  They run on this machine alone.
# shellcheck disable=SC2034  # the scripts use the variables
set -euo pipefail
build=$(realpath "$OFFLOAD_BUILD")
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_CC=$CC TMPDIR=$SCRATCH
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
export MPICH_CC=$CC MPIEXEC_TIMEOUT=${MPIEXEC_TIMEOUT:-200} UCX_TLS=self,posix

skip() {
    echo "it needs $*"
    exit 77
}

# use_mpi openmpi|mpich: sets `mpi`, `mpicc`, `mpirun` and `mpi_flags`.  Debian installs each one's
# commands under a suffix.  Elsewhere the plain names will do, if they are of that MPI.
use_mpi() {
    local -A macros=([openmpi]=OPEN_MPI [mpich]=MPICH)
    local suffix=
    command -v "mpicc.$1" >/dev/null && suffix=.$1
    mpi=$1 mpicc=mpicc$suffix mpirun=("mpirun$suffix")
    echo '#include <mpi.h>' | "$mpicc" -E -dM -x c - 2>/dev/null | grep -w "define ${macros[$1]}" >/dev/null || skip "$1"
    read -ra mpi_flags <<<"$("$mpicc" -show)"
    mpi_flags=("${mpi_flags[@]:1}")
    if [[ $1 == openmpi ]]; then
        mpirun+=(--oversubscribe --bind-to none --timeout 200)
    else
        mpirun+=(-launcher fork -iface lo)
        mpi_flags+=(-Wno-stringop-overflow) # GCC takes its MPI_STATUSES_IGNORE for an empty array
    fi
}

# Uses the one that liboffload-ga was built for.
use_mpi_of_global_arrays() {
    [[ -e $build/liboffload-ga.so ]] || skip MPI
    if nm -D "$build/liboffload-ga.so" | grep ompi_ >/dev/null; then use_mpi openmpi; else use_mpi mpich; fi
}

if [[ -e $build/sim/libcuda.so.1 ]]; then
    devices=(gpu cpu)
    offload_cc() { testsuite/simcc -fchecking=2 -Wall -Wextra -Werror "$@" "${mpi_flags[@]}"; }
else
    devices=(cpu)
    offload_cc() { "$mpicc" -fplugin="$build/offload.so" -Iinclude "$@" -L"$build" -Wl,-rpath,"$build" -loffload; }
fi

fail() {
    echo "$*"
    exit 1
}

# launch DEVICE RANKS PROGRAM ARGUMENTS...: leaves each rank's report for `reported`.
launch() {
    rm -f "$SCRATCH"/report.*.json
    OFFLOAD_DEVICE=$1 OFFLOAD_REPORT=$SCRATCH/report.%p.json \
        "${mpirun[@]}" -np "${@:2}" ||
        fail "failed on the $1 with $2 ranks: ${*:3}"
}

# reported KEY: its sum over the ranks and regions of the last launch.
reported() {
    python3 -c '
import json, sys
reports = [json.load(open(path)) for path in sys.argv[2:]]
key = sys.argv[1]
print(sum(r[key] if key in r else sum(region[key] for region in r["regions"]) for r in reports))
' "$1" "$SCRATCH"/report.*.json
}
