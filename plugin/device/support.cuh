// Device code: what the PTX that the plugin prints itself calls.  A region that calls into another
// file has these, and that file's functions are only ever linked with such a region.

#define SUPPORT extern "C" __device__

SUPPORT void offload_check_stack(const Context &c)
{
    check_stack(c);
}

SUPPORT void offload_fault(const Context &c, u32 kind, u64 a, u64 b, u64 third, u64 fourth)
{
    fault(c, int(kind), a, b, third, fourth);
}

SUPPORT void offload_domain_error(const Context &c)
{
    note_error(c, c.iteration, DOMAIN_ERROR);
}

SUPPORT void offload_poll(const Context &c)
{
    poll_conflicts(c);
}

SUPPORT void offload_speculate(const Context &c, ptr address, u64 size, u32 align, u32 mode)
{
    speculate(c, address, size, align, mode, OFFLOAD_MAX_SITES);
}

SUPPORT void offload_speculate_in_local(const Context &c, ptr address, u64 size, ptr local,
                                        u64 room)
{
    speculate_in_local(c, address, size, local, room);
}

SUPPORT u64 offload_speculate_on_string(const Context &c, ptr text, u64 limit)
{
    return speculate_on_string(c, text, limit, OFFLOAD_MAX_SITES);
}

// Returns what it found, which is `expected` if it stored.
SUPPORT u64 offload_exchange(const Context &c, ptr address, u32 size, u64 expected, u64 desired)
{
    return size == 1   ? c_swap_or_wait(c, (u8 *)address, expected, desired)
           : size == 2 ? c_swap_or_wait(c, (u16 *)address, expected, desired)
           : size == 4 ? c_swap_or_wait(c, (u32 *)address, expected, desired)
                       : c_swap_or_wait(c, (u64 *)address, expected, desired);
}

SUPPORT void offload_copy(const Context &, ptr to, ptr from, u64 size, u32 align)
{
    align == 8   ? copy_bytes<8>(to, from, size)
    : align == 4 ? copy_bytes<4>(to, from, size)
                 : copy_bytes<1>(to, from, size);
}

SUPPORT void offload_fill(const Context &, ptr to, u32 byte, u64 size, u32 align)
{
    align == 8   ? fill_bytes<8>(to, byte, size)
    : align == 4 ? fill_bytes<4>(to, byte, size)
                 : fill_bytes<1>(to, byte, size);
}

// The functions of <string.h> take and return words.
#define STRING_FUNCTION(name, result, ...)                                 \
    SUPPORT u64 offload_c_##name(const Context &c, ptr a, u64 b, u64 size) \
    {                                                                      \
        return u64(result(c_##name(__VA_ARGS__)));                         \
    }
#define FOUND(pointer) or_null(c, pointer)
STRING_FUNCTION(strlen, u64, a)
STRING_FUNCTION(strnlen, u64, a, b)
STRING_FUNCTION(strcmp, i64, a, ptr(b))
STRING_FUNCTION(strncmp, i64, a, ptr(b), size)
STRING_FUNCTION(memcmp, i64, a, ptr(b), size)
STRING_FUNCTION(memchr, FOUND, a, int(b), size)
STRING_FUNCTION(strchr, FOUND, a, int(b))
STRING_FUNCTION(strrchr, FOUND, a, int(b))
STRING_FUNCTION(strstr, FOUND, a, ptr(b))
STRING_FUNCTION(strcpy, FOUND, a, ptr(b))
STRING_FUNCTION(strncpy, FOUND, a, ptr(b), size)
STRING_FUNCTION(strcat, FOUND, a, ptr(b))
