// Compresses what the runtime seldom needs, in the forms of offload_packed_abi.h.
#ifndef OFFLOAD_PACKING_H
#define OFFLOAD_PACKING_H

#include "support/support.h"

namespace offload {

// Each function returns a struct offload_packed with its stream.
string pack_ptx(const string &ptx);

// Records of one kind.  The lower half of a pointer is a number, in the sense of its kind.
struct PackedTable {
    size_t width; // of a row, in words
    vector<uint64_t> words = {};
    vector<int> kinds = {}; // offload_word_kind, by word
};

string pack_records(const vector<PackedTable> &tables, const string &strings);

struct Site {
    string file, remark;
    int line;
};

string pack_sites(const vector<Site> &sites);

} // namespace offload

#endif
