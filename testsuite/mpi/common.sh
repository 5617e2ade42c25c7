#!/usr/bin/env bash
# What the MPI tests share.  They run on this machine alone, and waiting ranks yield their core.
set -euo pipefail
build=$(realpath "$OFFLOAD_BUILD")
if [[ ! -e $build/liboffload-ga.so ]]; then
    echo "it needs MPI"
    exit 77
fi
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_CC=$CC TMPDIR=$SCRATCH
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
read -ra mpi_flags <<<"$(mpicc --showme:compile) $(mpicc --showme:link)"

# shellcheck disable=SC2034  # the scripts use it
if [[ -e $build/sim/libcuda.so.1 ]]; then
    devices=(gpu cpu)
    offload_cc() { testsuite/simcc -fchecking=2 -Wall -Wextra -Werror "$@" "${mpi_flags[@]}"; }
else
    devices=(cpu)
    offload_cc() { mpicc -fplugin="$build/offload.so" -Iinclude "$@" -L"$build" -Wl,-rpath,"$build" -loffload; }
fi

fail() {
    echo "$*"
    exit 1
}

# launch DEVICE RANKS PROGRAM ARGUMENTS...: leaves each rank's report for `reported`.
launch() {
    rm -f "$SCRATCH"/report.*.json
    OFFLOAD_DEVICE=$1 OFFLOAD_REPORT=$SCRATCH/report.%p.json \
        mpirun --oversubscribe --bind-to none --timeout 200 -np "${@:2}" ||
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
