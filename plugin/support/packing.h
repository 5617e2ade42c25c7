// Compresses what the runtime seldom needs, in the forms of offload_packed_abi.h.
#ifndef OFFLOAD_PACKING_H
#define OFFLOAD_PACKING_H

#include "support/support.h"

namespace offload {

// Each returns a struct offload_packed with its stream.  The two parts are unlike, so each gets
// codes of its own.
string pack(const string &first, const string &second);
string pack_ptx(const string &ptx);

struct Site {
    string file, remark;
    int line;
};

string pack_sites(const vector<Site> &sites);

} // namespace offload

#endif
