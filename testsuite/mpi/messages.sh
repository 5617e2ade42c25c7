#!/usr/bin/env bash
# An ordinary MPI program prints what its plain build prints, and moves little but its messages.
# The argument names the MPI.
# shellcheck source=testsuite/mpi/common.sh
source testsuite/mpi/common.sh
use_mpi "$1"
if nm -D "$build/liboffload.so" | grep ' U P\?MPI_'; then
    fail "the core library needs MPI"
fi

build_both() {
    "$mpicc" "$@" -c testsuite/mpi/plain.c -o "$SCRATCH/plain.o"
    "$mpicc" "$@" -w -Iinclude testsuite/mpi/messages.c "$SCRATCH/plain.o" -pthread -o "$SCRATCH/plain"
    offload_cc "$@" -O2 testsuite/mpi/messages.c "$SCRATCH/plain.o" -pthread -o "$SCRATCH/offloaded"
}

compare() {
    launch cpu 3 "$SCRATCH/plain" "$@" >"$SCRATCH/wanted"
    launch "${devices[0]}" 3 "$SCRATCH/offloaded" "$@" >"$SCRATCH/got"
    [[ -s $SCRATCH/wanted ]] && diff "$SCRATCH/wanted" "$SCRATCH/got"
}
build_both
OMPI_MCA_osc=pt2pt compare beyond
OMPI_MCA_osc=pt2pt compare window

# With a static MPICH, no import tells of the window that plain.c makes.
if [[ $mpi == mpich && -f $("$CC" -print-file-name=libmpich.a) ]] && pkg-config mpich; then
    read -ra archive <<<"$(pkg-config --static --libs mpich | sed 's/-lmpich/-l:libmpich.a/') -lm"
    offload_cc testsuite/mpi/messages.c "$SCRATCH/plain.o" -pthread -o "$SCRATCH/offloaded" "${archive[@]}"
    compare window
fi

build_both -DNO_WINDOWS -DPLAIN_FREES
compare reuse
compare threads
if [[ $mpi == openmpi ]] && ompi_info | grep 'MCA pml: ucx' >/dev/null; then # which keeps a request's Fortran number
    OMPI_MCA_pml=ucx OMPI_MCA_pml_ucx_tls=any OMPI_MCA_pml_ucx_devices=any compare reuse
fi
build_both -DNO_WINDOWS
SIM_GPUS=2 compare
[[ ${devices[0]} == gpu ]] || exit 0

chosen=$(grep -oh 'simulated GPU [0-9]' "$SCRATCH"/report.*.json | sort | cut -d ' ' -f 3 | xargs)
[[ $chosen == "0 0 1" ]] || fail "three ranks chose the GPUs $chosen of two"

# One rank emptying its device once would pass either limit.
array=$((128 * 128 * 4)) up=$(reported bytes_to_device) down=$(reported bytes_to_host)
echo "$up bytes went up and $down down, with arrays of $array"
(($(reported cpu_iterations) == 0 && up < 4 * array && down < 3 * array / 2))

# A call to unknown code costs one flush, also if a request is under way from then on.
compare overlapped
(($(reported bytes_to_host) < 3 * 3 * array)) || fail "$(reported bytes_to_host) bytes came down"

# A cell comes down as a word of 8 bytes; the two ghosts between rows go up together in one.
# A receive may be short, so the ghosts come down too.
launch gpu 3 "$SCRATCH/offloaded" 4 >/dev/null
up=$(reported bytes_to_device) down=$(reported bytes_to_host)
compare 8
up=$((($(reported bytes_to_device) - up) / 4)) down=$((($(reported bytes_to_host) - down) / 4))
halos=$((3 * 2 * 126 * 8))
echo "a step moves $up bytes up and $down down, for $halos of halo"
((up <= halos / 2 + 3 * 16 && down <= 2 * halos + 3 * 8))
