// Guards a call to a function whose effects are known, for just what it touches.
//
//     if (<marked in the filter>) offload_v2_touch(a, size * n, OFFLOAD_READ, site);
//     if (offload_v2_resident) offload_v2_stream(file, site);
//     fwrite(a, size, n, file);
#include "guards/guards.h"
#include "host/effects.h"
#include "ir/library.h"

namespace offload {
namespace {

struct Conversion {
    char letter;
    bool has_precision;
};

// Only register_printf_specifier or its like gives it a meaning, with a function of the program's.
bool is_registered(const Conversion &conversion)
{
    return !strchr("diouxXbBeEfFgGaAcCsSpn", conversion.letter);
}

// The bracket that closes a set of scanf, whose first member may be a bracket too.
const char *end_of_set(const char *set)
{
    const char *first = set + 1 + (set[1] == '^');
    return strchrnul(first + (*first == ']'), ']');
}

// One for each argument that a format takes.  Nothing if the format is not constant, or numbers
// them.
std::optional<vector<Conversion>> parse_format(tree format, bool scans)
{
    const char *at = c_getstr(format);
    if (!at || strchr(at, '$'))
        return {};
    vector<Conversion> conversions;
    while ((at = strchr(at, '%'))) {
        size_t length = strspn(++at, "-+ #0123456789.*'hlLqjzt");
        string flags(at, length);
        at += length;
        if (!scans)
            conversions.insert(conversions.end(), std::count(flags.begin(), flags.end(), '*'),
                               {'d', false});
        if (*at && *at != '%' && !(scans ? contains(flags, '*') : *at == 'm'))
            conversions.push_back(
                {*at, contains(flags, '.') || contains(flags, 'l') || *at == 'S'});
        at += scans && *at == 'm';
        at = *at == '[' ? end_of_set(at) : at;
        at += *at != '\0';
    }
    return conversions;
}

// Such as std::endl.  The guard of the stream that it is sent to covers it.
bool is_known_manipulator(tree pointer)
{
    tree function = TREE_CODE(pointer) == ADDR_EXPR ? TREE_OPERAND(pointer, 0) : NULL_TREE;
    auto effects = function && is_mangled(function) ? effects_of(function) : std::nullopt;
    return effects && effects->list.size() == 1 && effects->list[0].kind == 'O';
}

class LibraryGuard {
public:
    LibraryGuard(HostCode &code, gcall *call)
        : code(code), call(call), callee(gimple_call_fndecl(call))
    {
    }

    void add(const Effects &effects)
    {
        for (const Effect &effect : effects.list)
            if (effect.argument >= (int)gimple_call_num_args(call) ||
                any_of(effect.factors,
                       [&](int k) { return k >= (int)gimple_call_num_args(call); })) {
                // It was called without a prototype, and wrongly.
                before(Entry::call, {null_pointer_node, site()});
                return;
            }
        for (const Effect &effect : effects.list)
            add(effect);
        // Otherwise GCC copies the call to thread a jump from one guard to the next, learns more
        // about the size on the copy's path, and may warn of it.
        if (!makes_versions() && gimple_vdef(call) && effects.takes_size())
            Builder::before(call).forget(runtime_decl(Entry::resident));
    }

private:
    HostCode &code;
    gcall *call;
    tree callee;

    tree arg(int k) const { return gimple_call_arg(call, k); }
    tree site() const { return site_literal(call); }
    void before(Entry entry, const vector<tree> &args)
    {
        Builder::before(call).if_resident().call(entry, args);
    }

    bool may_be_resident(tree pointer) const
    {
        return POINTER_TYPE_P(TREE_TYPE(pointer)) && !integer_zerop(pointer) &&
               (TREE_CODE(pointer) != ADDR_EXPR || code.is_guarded(TREE_OPERAND(pointer, 0)));
    }

    // The size is null for an incomplete type, which -flto makes of every struct in a prototype.
    void touch_before(tree pointer, tree size, unsigned flags)
    {
        if (may_be_resident(pointer)) {
            Builder builder = Builder::before(call);
            touch(builder, pointer, size ? size : size_zero_node,
                  flags | (size ? 0 : OFFLOAD_ONWARD) |
                      (flags & OFFLOAD_WRITE ? OFFLOAD_READ | OFFLOAD_POINTERS : 0),
                  site());
        }
    }

    tree size_of(const Effect &effect, tree if_none) const
    {
        tree size = effect.factors.empty() && !effect.unit
                        ? if_none
                        : size_int(effect.unit ? effect.unit : 1);
        for (int factor : effect.factors)
            size = fold_build2(MULT_EXPR, sizetype, size, fold_convert(sizetype, arg(factor)));
        return size;
    }

    tree item_size(const Effect &effect) const
    {
        return effect.factors.empty() && !effect.unit
                   ? TYPE_SIZE_UNIT(item_type(callee, effect.argument))
                   : NULL_TREE;
    }

    void add_scanned(tree pointer, char letter)
    {
        touch_before(pointer, size_int(sizeof(long double)),
                     OFFLOAD_WRITE | (strchr("sScC[?", letter) ? OFFLOAD_ONWARD : 0));
        if (POINTER_TYPE_P(TREE_TYPE(pointer)) &&
            (letter == 'm' || (letter == '?' && POINTER_TYPE_P(TREE_TYPE(TREE_TYPE(pointer))))))
            release_pointee(Builder::after(call), pointer); // it may have received a new block
    }

    void add_format(int position, bool scans)
    {
        auto conversions = parse_format(arg(position), scans);
        if (!scans && conversions && any_of(*conversions, is_registered))
            before(Entry::call, {null_pointer_node, site()});
        touch_before(arg(position), size_int(-1), OFFLOAD_READ | OFFLOAD_STRING);
        for (unsigned k = position + 1, number = 0; k < gimple_call_num_args(call); k++, number++) {
            Conversion conversion = conversions && number < conversions->size()
                                        ? (*conversions)[number]
                                        : Conversion{'?', true};
            if (scans)
                add_scanned(arg((int)k), conversion.letter);
            else if (conversion.letter == 'n')
                touch_before(arg((int)k), size_int(sizeof(long long)), OFFLOAD_WRITE);
            else if (strchr("sS?", conversion.letter))
                touch_before(arg((int)k), size_int(-1),
                             OFFLOAD_READ |
                                 (conversion.has_precision ? OFFLOAD_ONWARD : OFFLOAD_STRING));
        }
    }

    // fread stores a part of an item at the end of a file, but does not count it.  So:
    //
    //     bytes = fread(a, 1, size * n, file);
    //     items = bytes / MAX(size, 1);
    void count_in_bytes(int position)
    {
        tree items = result_of(call), one = build_one_cst(size_type_node);
        tree size = fold_convert(size_type_node, arg(position));
        tree total = Builder::before(call).value(fold_build2(
            MULT_EXPR, size_type_node, size, fold_convert(size_type_node, arg(position + 1))));
        tree bytes = make_ssa_name(TREE_TYPE(items));
        gimple_call_set_arg(call, position, one);
        gimple_call_set_arg(call, position + 1, total);
        gimple_call_set_lhs(call, bytes);
        update_stmt(call);
        Builder::after(call).store(
            items, fold_build2(TRUNC_DIV_EXPR, size_type_node, fold_convert(size_type_node, bytes),
                               fold_build2(MAX_EXPR, size_type_node, size, one)));
    }

    // Only the call's result tells how much it wrote, and until then the rest must stay as it is.
    void add_overwritten(const Effect &effect)
    {
        if (!may_be_resident(arg(effect.argument)))
            return;
        if (!effect.factors.empty())
            count_in_bytes(effect.factors[0]);
        int limit = (effect.factors.empty() ? effect.argument : effect.factors[0]) + 1;
        before(Entry::receive, {arg(effect.argument), arg(limit), site()});
        tree bytes = fold_build2(MAX_EXPR, ssizetype, fold_convert(ssizetype, result_of(call)),
                                 ssize_int(0));
        Builder builder = Builder::after(call);
        touch(builder, arg(effect.argument), fold_convert(sizetype, bytes),
              OFFLOAD_WRITE | OFFLOAD_CERTAIN | OFFLOAD_POINTERS, site());
    }

    // The runtime may do the work on the device, and then leaves the call nothing to do.
    void add_block_operation(bool copies)
    {
        if (!may_run_on_device(call)) {
            if (copies)
                touch_before(arg(1), arg(2), OFFLOAD_READ);
            if (may_be_resident(arg(0))) {
                Builder builder = Builder::before(call);
                touch(builder, arg(0), arg(2), OFFLOAD_WRITE | OFFLOAD_CERTAIN | OFFLOAD_POINTERS,
                      site());
            }
            return;
        }
        Builder inside = Builder::before(call).if_resident();
        tree done =
            inside.call(copies ? Entry::copy : Entry::fill, {arg(0), arg(1), arg(2), site()});
        tree size = fold_convert(size_type_node, arg(2));
        tree left =
            fold_build2(MULT_EXPR, size_type_node, size,
                        fold_convert(size_type_node, fold_build2(MINUS_EXPR, integer_type_node,
                                                                 integer_one_node, done)));
        gimple_call_set_arg(call, 2, inside.merge(inside.value(left), arg(2)));
        update_stmt(call);
    }

    void release_pointee(Builder builder, tree pointer)
    {
        tree block = build2(MEM_REF, ptr_type_node, pointer,
                            build_int_cst(build_pointer_type(char_type_node), 0));
        builder.if_resident().call(Entry::release_block, {block, integer_one_node, site()});
    }

    void release(Builder builder, tree block, tree size, bool keep)
    {
        code.marks.if_marked(builder, call, block, size, OFFLOAD_MARK_BLOCK)
            .call(Entry::release_block, {block, build_int_cst(integer_type_node, keep), site()});
    }

    void add_own_result(const Effect &effect)
    {
        tree object = result_of(call);
        Builder builder = Builder::after(call);
        if_marked(builder, object, size_int(effect.unit), OFFLOAD_MARK_WRITE)
            .call(Entry::forget, {object, size_int(effect.unit)});
    }

    // The program may replace these with functions that do anything, so the runtime is asked.
    void add_allocator(tree freed)
    {
        tree function = gimple_call_fn(call);
        before(Entry::allocator, {function, freed ? freed : null_pointer_node, site()});
        if (!freed && gimple_call_lhs(call)) {
            tree block = result_of(call);
            Builder::after(call).if_resident().call(Entry::allocator, {function, block, site()});
        }
    }

    void add_remap(tree pointer, tree size)
    {
        if (pointer) {
            before(Entry::remap, {pointer, size});
            return;
        }
        tree pages = result_of(call);
        Builder::after(call).if_resident().call(Entry::remap, {pages, size});
    }

    void add(const Effect &effect)
    {
        tree pointer = effect.argument == OFFLOAD_NONE ? NULL_TREE : arg(effect.argument);
        switch (effect.kind) {
        case 'r':
        case 'w':
            touch_before(pointer, size_of(effect, item_size(effect)),
                         effect.kind == 'r' ? OFFLOAD_READ : OFFLOAD_WRITE);
            break;
        case 'R':
        case 'W':
            touch_before(pointer, size_zero_node,
                         OFFLOAD_ONWARD | (effect.kind == 'R' ? OFFLOAD_READ : OFFLOAD_WRITE));
            break;
        case 's':
            touch_before(pointer, size_of(effect, size_int(-1)), OFFLOAD_READ | OFFLOAD_STRING);
            break;
        case 'a':
            add_overwritten(effect);
            break;
        case 'p':
        case 'q':
            add_format(effect.argument, effect.kind == 'q');
            break;
        case 'v':
            before(Entry::format, {pointer, arg(effect.argument + 1), site()});
            break;
        case 'i':
        case 'I':
            touch_before(pointer, size_of(effect, size_one_node),
                         OFFLOAD_VECTOR | (effect.kind == 'i' ? OFFLOAD_READ : OFFLOAD_WRITE));
            break;
        case 'F':
            before(Entry::stream, {pointer, site()});
            break;
        case 'U':
            before(Entry::standard_stream, {size_int(effect.unit), site()});
            break;
        case 'e':
            before(Entry::environment, {site()});
            break;
        case 'K':
            release_pointee(Builder::before(call), pointer);
            break;
        case 'N':
            release_pointee(Builder::after(call), pointer);
            break;
        case 'o':
            add_own_result(effect);
            break;
        case 'm':
            add_remap(pointer, size_of(effect, size_zero_node));
            break;
        case 'z':
            before(Entry::exit, {null_pointer_node, site()});
            break;
        case 'c':
            if (!is_known_manipulator(pointer))
                before(Entry::call, {pointer, site()});
            break;
        case 'f':
        case 'k':
            release(Builder::before(call), pointer, size_one_node, effect.kind == 'k');
            break;
        case 'n': // the block may lie where the device has a copy of the heap between two others
            if (gimple_call_lhs(call)) {
                tree block = result_of(call);
                release(Builder::after(call), block, size_of(effect, NULL_TREE), false);
            }
            break;
        case 'A':
            add_allocator(pointer);
            break;
        case 'O':
            before(Entry::ostream, {pointer, site()});
            break;
        case 'l':
            break;
        case 't':
            before(Entry::wait, {});
            break;
        case 'y':
            synchronize_before(call);
            break;
        default:
            add_block_operation(effect.kind == 'M');
        }
    }
};

} // namespace

void guard_known_call(HostCode &code, gcall *call, const Effects &effects)
{
    LibraryGuard(code, call).add(effects);
}

} // namespace offload
