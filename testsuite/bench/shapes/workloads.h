/* The sizes and inputs that more than one program uses. */
#ifndef WORKLOADS_H
#define WORKLOADS_H

#include "harness.h"

/* register_blocked_matmul and naive_matmul */
enum { MATMUL_ROWS = 1024, MATMUL_DEPTH = 768, MATMUL_COLUMNS = 3072 };
#define MATMUL_X(i) (SCATTERED(i, 5) - 2)
#define MATMUL_W(i) (SCATTERED(i, 7) - 3)

/* decode_attention */
enum { HEADS = 12, HEAD_WIDTH = 64, POSITIONS = 3 << 18 };
#define QUERY(i) (SCATTERED(i, 5) - 2)
#define KEY(i) (SCATTERED(i, 7) - 3)

/* cell_list_atomics */
enum { CELLS = 20000, ROOM = 64 };
#define PARTICLES_IN(cell) (16 + (cell) % 5)
#define COORDINATE(slot, axis) (((slot)*2654435761U >> (8 * (axis) + 5)) % 12)

/* line_solves */
enum { LINES = 2000, SOLVE_STEPS = 26 };
#define SOLVE_START(a, b) (((a)*5 + (b)*3) % 17)

/* sums_through_rows */
enum { POINTS = 2500000, GROUPS = 5, FEATURES = 32, ROUNDS = 40 };
#define FEATURE(i) ((i) % 3 - 1 + ((i) % 101 == 0))

/* wavefront */
enum { WAVE_SIDE = 2000, WAVE_STEPS = 50 };
#define WAVE_START(a, b) (((a)*5 + (b) * (b)) % 17)

#endif
