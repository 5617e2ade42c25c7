// The peer of examples/mpi/heat.c: the same problem, written by hand in MPI and CUDA.  Halos go
// through pinned memory.  With `overlap`, they travel while the interior is being computed.
//
//     mpirun -np 4 ./heat_cuda SIDE STEPS rows|tiles [overlap]
#define OMPI_SKIP_MPICXX
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UP, DOWN, LEFT, RIGHT, SIDES };

struct Block {
    int rows, columns, stride;
    int peers[SIDES];
};

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

__device__ static void relax(double *to, const double *__restrict__ from, long at, int stride)
{
    to[at] = 0.25 * (from[at - stride] + from[at + stride] + from[at - 1] + from[at + 1]);
}

// All but the outer `margin` cells.  Each thread takes a few rows.
enum { ROWS_PER_THREAD = 4 };
__global__ static void relax_area(double *to, const double *__restrict__ from, Block b, int margin)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0, i = blockIdx.y * ROWS_PER_THREAD; k < ROWS_PER_THREAD; k++, i++)
        if (i >= margin && i < b.rows - margin && j >= margin && j < b.columns - margin)
            relax(to, from, (long)i * b.stride + j, b.stride);
}

__host__ __device__ static int length_of(const Block &b, int side)
{
    return side < LEFT ? b.columns : b.rows;
}

// The k-th cell along a side, `outward` cells outside the block's own edge.
__device__ static long edge_cell(const Block &b, int side, int k, int outward)
{
    int i = side == UP ? -outward : side == DOWN ? b.rows - 1 + outward : k;
    int j = side == LEFT ? -outward : side == RIGHT ? b.columns - 1 + outward : k;
    return (long)i * b.stride + j;
}

__global__ static void relax_edges(double *to, const double *__restrict__ from, Block b)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x, side = blockIdx.y;
    if (k < length_of(b, side))
        relax(to, from, edge_cell(b, side, k, 0), b.stride);
}

// `halos` is pinned host memory, with `longest` cells for each side.
__global__ static void move_halos(double *cells, double *halos, Block b, int longest, bool inward)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x, side = blockIdx.y;
    if (k >= length_of(b, side) || b.peers[side] == MPI_PROC_NULL)
        return;
    if (inward)
        cells[edge_cell(b, side, k, 1)] = halos[side * longest + k];
    else
        halos[side * longest + k] = cells[edge_cell(b, side, k, 0)];
}

static double time_when_all_are_idle()
{
    check(cudaDeviceSynchronize());
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

static double solve(double *plates[2], Block b, int steps, bool overlap, MPI_Comm grid)
{
    int longest = max(b.rows, b.columns), ranks, least, greatest;
    double *out, *in, start = 0;
    cudaStream_t inner, outer;
    cudaEvent_t inner_done;
    MPI_Comm_size(grid, &ranks);
    check(cudaMallocHost(&out, SIDES * longest * sizeof *out));
    check(cudaMallocHost(&in, SIDES * longest * sizeof *in));
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    check(cudaStreamCreateWithPriority(&inner, cudaStreamNonBlocking, least));
    check(cudaStreamCreateWithPriority(&outer, cudaStreamNonBlocking, greatest));
    check(cudaEventCreateWithFlags(&inner_done, cudaEventDisableTiming));
    dim3 edges((longest + 255) / 256, SIDES);
    dim3 area((b.columns + 255) / 256, (b.rows + ROWS_PER_THREAD - 1) / ROWS_PER_THREAD);
    for (int t = 0; t < steps; t++) {
        if (t == 3)
            start = time_when_all_are_idle();
        double *from = plates[t % 2], *to = plates[1 - t % 2];
        if (ranks > 1) {
            move_halos<<<edges, 256, 0, outer>>>(from, out, b, longest, false);
            check(cudaStreamSynchronize(outer));
            if (overlap) {
                check(cudaStreamWaitEvent(outer, inner_done));
                relax_area<<<area, 256, 0, inner>>>(to, from, b, 1);
                check(cudaEventRecord(inner_done, inner));
            }
            MPI_Request requests[2 * SIDES];
            for (int side = 0; side < SIDES; side++) {
                MPI_Irecv(in + side * longest, length_of(b, side), MPI_DOUBLE, b.peers[side], 0,
                          grid, &requests[side]);
                MPI_Isend(out + side * longest, length_of(b, side), MPI_DOUBLE, b.peers[side], 0,
                          grid, &requests[SIDES + side]);
            }
            MPI_Waitall(2 * SIDES, requests, MPI_STATUSES_IGNORE);
            move_halos<<<edges, 256, 0, outer>>>(from, in, b, longest, true);
        }
        if (ranks > 1 && overlap)
            relax_edges<<<edges, 256, 0, outer>>>(to, from, b);
        else
            relax_area<<<area, 256, 0, outer>>>(to, from, b, 0);
    }
    return (time_when_all_are_idle() - start) / (steps - 3);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int ranks, rank, gpus, shape[2] = {0, argc > 3 && strcmp(argv[3], "rows") == 0}, place[2];
    int side = argc > 3 ? atoi(argv[1]) : 0, steps = argc > 3 ? atoi(argv[2]) : 0;
    int periodic[2] = {0, 0};
    MPI_Comm grid;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (side < 1 || side % ranks || steps < 4) {
        fprintf(stderr, "usage: %s SIDE STEPS rows|tiles [overlap]; the ranks divide SIDE\n",
                *argv);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    MPI_Dims_create(ranks, 2, shape);
    MPI_Cart_create(MPI_COMM_WORLD, 2, shape, periodic, 0, &grid);
    MPI_Cart_coords(grid, rank, 2, place);
    Block b = {side / shape[0], side / shape[1], side / shape[1] + 2, {}};
    MPI_Cart_shift(grid, 0, 1, &b.peers[UP], &b.peers[DOWN]);
    MPI_Cart_shift(grid, 1, 1, &b.peers[LEFT], &b.peers[RIGHT]);
    check(cudaGetDeviceCount(&gpus));
    check(cudaSetDevice(rank % gpus));

    size_t cells = (size_t)(b.rows + 2) * b.stride, first = b.stride + 1;
    double *host = (double *)calloc(cells, sizeof *host), *plates[2];
    for (long i = 0; i < b.rows; i++)
        for (long j = 0; j < b.columns; j++)
            host[first + i * b.stride + j] =
                (double)(((place[0] * b.rows + i) * 7 + (place[1] * b.columns + j) * 13) % 101);
    for (double *&plate : plates) {
        check(cudaMalloc(&plate, cells * sizeof *host));
        check(cudaMemcpy(plate, host, cells * sizeof *host, cudaMemcpyHostToDevice));
        plate += first;
    }
    check(cudaDeviceSynchronize());
    double seconds = solve(plates, b, steps, argc > 4, grid), heat = 0;
    check(
        cudaMemcpy(host, plates[steps % 2] - first, cells * sizeof *host, cudaMemcpyDeviceToHost));
    for (long i = 0; i < b.rows; i++)
        for (long j = 0; j < b.columns; j++)
            heat += host[first + i * b.stride + j];
    MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, grid);
    if (rank == 0)
        printf("heat %.9e, %.1f us a step\n", heat, 1e6 * seconds);
    free(host);
    return MPI_Finalize();
}
