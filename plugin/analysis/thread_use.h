// What an OpenMP loop does with values that differ from thread to thread.
#ifndef OFFLOAD_THREAD_USE_H
#define OFFLOAD_THREAD_USE_H

#include "analysis/nest.h"

namespace offload {

enum class ThreadUse {
    none,        // or only to find scratch space
    accumulates, // it leaves partial results for each thread
    observes     // what it computes depends on the thread
};

// `per_thread` are the DECL_UIDs of the variables that hold such values before the loop.
ThreadUse find_thread_use(const Nest &nest, const std::set<unsigned> &per_thread);

} // namespace offload

#endif
