// Compresses with zlib.
#include "support/packing.h"

#define ZLIB_CONST
#include <zlib.h>

namespace offload {
namespace {

void append_number(string &numbers, uint64_t bits)
{
    for (; bits >= 128; bits >>= 7)
        numbers += char(bits | 128);
    numbers += char(bits);
}

void append_difference(string &numbers, int64_t difference)
{
    append_number(numbers, (uint64_t)difference << 1 ^ -(uint64_t)(difference < 0));
}

// The parts are unlike, so each gets codes of its own.
string pack(const vector<string> &parts)
{
    enum { MOST_MEMORY = 9, FLUSH_BYTES = 16 };
    offload_packed header = {};
    for (const string &part : parts)
        header.size += part.size();
    z_stream stream = {};
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MOST_MEMORY,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        fatal_error(UNKNOWN_LOCATION, "cannot start zlib to compress device code");
    string packed(deflateBound(&stream, header.size) + parts.size() * FLUSH_BYTES, '\0');
    stream.next_out = (Bytef *)packed.data();
    stream.avail_out = packed.size();
    int result = Z_OK;
    for (const string &part : parts) {
        stream.next_in = (const Bytef *)part.data();
        stream.avail_in = part.size();
        result = deflate(&stream, &part == &parts.back() ? Z_FINISH : Z_BLOCK);
    }
    gcc_assert(result == Z_STREAM_END);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return string((const char *)&header, sizeof header) + packed;
}

// As it is, or as differences, whichever has fewer distinct numbers.
void append_column(string &numbers, const vector<int32_t> &column)
{
    vector<int32_t> steps(column.size());
    std::adjacent_difference(column.begin(), column.end(), steps.begin(),
                             [](uint32_t now, uint32_t last) { return now - last; });
    bool is_relative =
        std::set(steps.begin(), steps.end()).size() < std::set(column.begin(), column.end()).size();
    append_difference(numbers, is_relative);
    for (int32_t number : is_relative ? steps : column)
        append_difference(numbers, number);
}

} // namespace

string pack_records(const vector<PackedTable> &tables, const string &strings)
{
    string numbers;
    append_difference(numbers, (int64_t)tables.size());
    for (const PackedTable &table : tables) {
        append_difference(numbers, (int64_t)table.width);
        append_difference(numbers, int64_t(table.words.size() / table.width));
    }
    for (const PackedTable &table : tables)
        for (size_t word = 0; word < table.width; word++) {
            vector<int32_t> columns[3];
            for (size_t k = word; k < table.words.size(); k += table.width) {
                columns[0].push_back(table.kinds[k]);
                columns[1].push_back((int32_t)table.words[k]);
                columns[2].push_back(int32_t(table.words[k] >> 32));
            }
            for (const vector<int32_t> &column : columns)
                append_column(numbers, column);
        }
    return pack({numbers, strings});
}

// Without their numbers most lines have been seen before.
string pack_ptx(const string &ptx)
{
    enum { MOST_DIGITS = 9 };
    string pattern, numbers;
    int64_t last[OFFLOAD_SERIES] = {};
    bool is_in_name = false;
    for (const char *at = ptx.c_str(); *at;) {
        size_t digits = is_in_name && !ISDIGIT(at[-1]) ? strspn(at, "0123456789") : 0;
        if (!digits || digits > MOST_DIGITS || (digits > 1 && *at == '0') || at < ptx.c_str() + 2) {
            is_in_name = *at == '%' || *at == '$' || (is_in_name && ISIDNUM(*at));
            pattern += *at == OFFLOAD_NUMBER_GAP ? '?' : *at; // only a file's name may have one
            at++;
            continue;
        }
        int64_t number = strtol(at, nullptr, 10);
        append_difference(numbers, number - std::exchange(last[offload_series(at)], number));
        pattern += char(OFFLOAD_NUMBER_GAP);
        at += digits;
    }
    string lines, order;
    std::map<string, size_t> known;
    for (size_t start = 0, end; start < pattern.size(); start = end) {
        end = std::min(pattern.find('\n', start), pattern.size() - 1) + 1;
        auto [line, is_new] = known.insert({pattern.substr(start, end - start), known.size()});
        lines += is_new ? line->first : "";
        append_number(order, is_new ? 1 : line->second + 2);
    }
    return pack({lines + '\0', order + '\0', numbers});
}

string pack_sites(const vector<Site> &sites)
{
    string texts, lines;
    int last = 0;
    for (const Site &site : sites) {
        string text = site.file + ":\t" + site.remark;
        std::replace(text.begin(), text.end(), '\n', '?');
        texts += text + '\n';
        append_difference(lines, site.line - std::exchange(last, site.line));
    }
    return pack({texts + '\0', lines});
}

} // namespace offload
