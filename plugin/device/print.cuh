// Device code: printf.  A call leaves a record for the host to format; offload_launch.h describes
// it.

// A string, of which at most `limit` characters count.
struct Text {
    ptr characters;
    u64 limit;
};

struct RecordWriter {
    const Context &c;
    u64 *words; // null while the record is only being measured
    u64 size;   // in bytes, so far
    u32 count = 0, strings = 0;

    __device__ void add(u64 word)
    {
        if (words)
            words[count] = word;
        count++;
    }

    __device__ void add(Text text)
    {
        if (!c.to_host(text.characters))
            return add(u64(0));
        u64 length = c_strnlen(text.characters, text.limit);
        for (u64 k = 0; words && k < length; k++)
            ((char *)words)[size + k] = text.characters[k];
        strings |= 1U << count;
        add(size);
        size += (length + 8) & ~7ULL; // the buffer holds zeros, which end the string
    }
};

template <class... Items>
static __device__ __noinline__ void c_print(const Context &c, Items... items)
{
    RecordWriter measure = {c, nullptr, 8 * sizeof...(items)};
    (measure.add(items), ...);
    u64 size = sizeof(offload_print) + measure.size;
    offload_scratch *scratch = (offload_scratch *)c.launch.scratch;
    u64 at = atomicAdd(&scratch->output.used, size);
    if (at + size > OFFLOAD_OUTPUT_BYTES)
        fault(c, OFFLOAD_FAULT_OUTPUT);
    offload_print *record = (offload_print *)(scratch->output.buffer + at);
    *record = {c.iteration, u32(size), measure.strings};
    RecordWriter writer = {c, (u64 *)(record + 1), 8 * sizeof...(items)};
    (writer.add(items), ...);
}
