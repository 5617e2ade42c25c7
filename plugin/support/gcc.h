// GCC's headers, in the order that they need, and every difference between its versions.
#ifndef OFFLOAD_GCC_H
#define OFFLOAD_GCC_H

// GCC's system.h poisons names that the C++ library and isl use, so those come first.
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <isl/set.h>

// clang-format off
#include "gcc-plugin.h"
#include "bversion.h"
#include "backend.h"
#include "target.h"
#include "tree.h"
#include "c-family/c-common.h"
#include "gimple.h"
#include "cfghooks.h"
#include "tree-pass.h"
#include "ssa.h"
#include "stringpool.h"
#include "attribs.h"
#include "cgraph.h"
#include "context.h"
#include "diagnostic.h"
#include "fold-const.h"
#include "stor-layout.h"
#include "alias.h"
#include "builtins.h"
#include "calls.h"
#include "cfgloop.h"
#include "cfgloopmanip.h"
#include "gimple-iterator.h"
#include "gimple-walk.h"
#include "gimplify.h"
#include "gimplify-me.h"
#include "internal-fn.h"
#include "output.h"
#include "toplev.h"
#include "tree-cfg.h"
#include "tree-dfa.h"
#include "tree-eh.h"
#include "tree-into-ssa.h"
#include "tree-iterator.h"
#include "tree-pretty-print.h"
#include "tree-ssa-loop-manip.h"
#include "varasm.h"
// clang-format on

namespace offload {

using std::string;
using std::vector;

using GccLoop = class ::loop;

// Whether a constexpr function's body is kept for evaluation only after plugins have changed it.
constexpr bool EVALUATES_CHANGED_BODIES = BUILDING_GCC_MAJOR >= 15;

// Whether nested conditional expressions already end in one block when they reach us.
constexpr bool MERGES_JOINS = BUILDING_GCC_MAJOR >= 16;

// What GCC puts around the body of an OpenMP loop, from version 14.
inline bool is_structured_block([[maybe_unused]] tree node)
{
#if BUILDING_GCC_MAJOR >= 14
    return TREE_CODE(node) == OMP_STRUCTURED_BLOCK;
#else
    return false;
#endif
}

} // namespace offload

#endif
