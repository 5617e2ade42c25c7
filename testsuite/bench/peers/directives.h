/* Each variant's directives.  Those of the other variants expand to nothing. */
#ifndef DIRECTIVES_H
#define DIRECTIVES_H

#define PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define PRAGMA(...) PRAGMA_TEXT(__VA_ARGS__)

#ifdef VARIANT_OMP
#include <omp.h>
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#else
#define OMP(...)
#endif

#ifdef VARIANT_ACC
#include <openacc.h>
#define ACC(...) PRAGMA(acc __VA_ARGS__)
#else
#define ACC(...)
#endif

#ifdef VARIANT_HOST
#define HOST(...) PRAGMA(omp __VA_ARGS__)
#else
#define HOST(...)
#endif

#ifdef VARIANT_OFFLOAD
#define OFFLOAD _Pragma("offload")
#else
#define OFFLOAD
#endif

/* GCC maps OpenMP threads to warps and needs `simd` to use the lanes, hence `simd` everywhere.
 * Clang sizes the grid from the trip count; GCC does not, so short loops tell it. */
#ifdef __clang__
#define TEAMS_FOR(n)
#else
#define TEAMS_FOR(n) num_teams(((n) + 255) / 256)
#endif

/* GCC's default OpenACC grid, about 17,000 gangs of 1,024 on an H100, suits neither short loops nor
 * reductions. */
#define GANGS(n) num_gangs(n) num_workers(8) vector_length(32)
#define GANGS_FOR(n) GANGS((n) > 8192 * 256 ? 8192 : ((n) + 255) / 256)

#endif
