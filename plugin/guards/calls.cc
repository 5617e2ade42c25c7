// Guards calls.  A known library function gets guards for what it touches.  Any other callee may
// have no guards of its own, so the runtime is asked:
//
//     if (offload_v1_resident) offload_v1_call(f, site);   // empties the device unless f has
//     guards offload_v1_callee = f;                                // tells f that its caller has
//     them f(...);
#include "guards/effects.h"
#include "guards/guards.h"
#include "ir/library.h"
#include "ir/lift.h"

namespace offload {
namespace {

struct Conversion {
    char letter;
    bool has_precision;
};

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
            conversions.push_back({*at, contains(flags, '.') || contains(flags, 'l')});
        at += *at != '\0';
    }
    return conversions;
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
                give_up(); // it was called without a prototype, and wrongly
                return;
            }
        for (const Effect &effect : effects.list)
            add(effect);
    }

    void give_up() { before(Entry::call, {null_pointer_node, site()}); }

private:
    HostCode &code;
    gcall *call;
    tree callee;

    tree arg(int k) const { return gimple_call_arg(call, k); }
    tree site() const
    {
        return string_literal(site_of(gimple_location(call)) + " (" + library_name(callee) + ")");
    }
    void before(Entry entry, const vector<tree> &args)
    {
        Builder::before(call).if_resident().call(entry, args);
    }

    bool may_be_resident(tree pointer) const
    {
        return POINTER_TYPE_P(TREE_TYPE(pointer)) && !integer_zerop(pointer) &&
               (TREE_CODE(pointer) != ADDR_EXPR || code.is_guarded(TREE_OPERAND(pointer, 0)));
    }

    void touch_before(tree pointer, tree size, unsigned flags)
    {
        if (may_be_resident(pointer)) {
            Builder builder = Builder::before(call);
            touch(builder, pointer, size,
                  flags | (flags & OFFLOAD_WRITE ? OFFLOAD_READ | OFFLOAD_POINTERS : 0), site());
        }
    }

    tree size_of(const Effect &effect, tree if_none) const
    {
        tree size = effect.factors.empty() ? if_none : size_one_node;
        for (int factor : effect.factors)
            size = fold_build2(MULT_EXPR, sizetype, size, fold_convert(sizetype, arg(factor)));
        return size;
    }

    tree item_size(const Effect &effect) const
    {
        return effect.factors.empty() ? TYPE_SIZE_UNIT(item_type(callee, effect.argument))
                                      : NULL_TREE;
    }

    tree result()
    {
        if (!gimple_call_lhs(call) || TREE_CODE(gimple_call_lhs(call)) != SSA_NAME) {
            tree target = gimple_call_lhs(call),
                 name = make_ssa_name(gimple_call_return_type(call));
            gimple_call_set_lhs(call, name);
            update_stmt(call);
            if (target)
                Builder::after(call).store(target, name);
        }
        return gimple_call_lhs(call);
    }

    void add_format(int position, bool scans)
    {
        auto conversions = parse_format(arg(position), scans);
        touch_before(arg(position), size_int(-1), OFFLOAD_READ | OFFLOAD_STRING);
        for (unsigned k = position + 1, number = 0; k < gimple_call_num_args(call); k++, number++) {
            Conversion conversion = conversions && number < conversions->size()
                                        ? (*conversions)[number]
                                        : Conversion{'?', true};
            if (scans || conversion.letter == 'n')
                touch_before(arg((int)k), size_int(16),
                             OFFLOAD_WRITE |
                                 (strchr("sc[?", conversion.letter) ? OFFLOAD_ONWARD : 0));
            else if (strchr("sS?", conversion.letter))
                touch_before(arg((int)k), size_int(-1),
                             OFFLOAD_READ |
                                 (conversion.has_precision ? OFFLOAD_ONWARD : OFFLOAD_STRING));
        }
    }

    // Only the call's result tells how much it wrote, and until then the rest must stay as it is.
    void add_overwritten(const Effect &effect)
    {
        if (!may_be_resident(arg(effect.argument)))
            return;
        tree count =
            fold_build2(MAX_EXPR, ssizetype, fold_convert(ssizetype, result()), ssize_int(0));
        Builder builder = Builder::after(call);
        touch(builder, arg(effect.argument),
              fold_build2(MULT_EXPR, sizetype, fold_convert(sizetype, count),
                          size_of(effect, size_one_node)),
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
        case 'c':
            before(Entry::call, {pointer, site()});
            break;
        case 'f':
        case 'k':
            before(Entry::release_block,
                   {pointer, build_int_cst(integer_type_node, effect.kind == 'k'), site()});
            break;
        case 'n': // the block may lie where the device has a copy of the heap between two others
            if (gimple_call_lhs(call)) {
                tree block = result();
                Builder::after(call).if_resident().call(Entry::release_block,
                                                        {block, integer_zero_node, site()});
            }
            break;
        case 't':
            before(Entry::wait, {});
            break;
        case 'y':
            before(Entry::synchronize, {site()});
            break;
        default:
            add_block_operation(effect.kind == 'M');
        }
    }
};

void guard_own_call(gcall *call)
{
    tree callee = gimple_call_fndecl(call), address = gimple_call_fn(call);
    bool is_here =
        callee && has_body(callee) && !DECL_EXTERNAL(callee) && decl_binds_to_current_def_p(callee);
    if (is_here && !(function_may_launch(callee) && has_unknown_callers(callee)))
        return;
    // An always_inline function may have no address, and brings its guards with it.
    if (callee && has_body(callee) && lookup_attribute("always_inline", DECL_ATTRIBUTES(callee)))
        return;
    Builder builder = Builder::before(call);
    if (!is_here)
        builder.if_resident().call(
            Entry::call, {address, string_literal(site_of(gimple_location(call)) +
                                                  (callee ? " (" + name_of(callee) + ")" : ""))});
    // GCC assumes that such a callee leaves offload_v1_resident alone, so it must not be trusted to
    // set it.
    if (gimple_vdef(call))
        builder.store(runtime_decl(Entry::callee), address);
}

} // namespace

void guard_call(HostCode &code, gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (gimple_call_internal_p(call) || !gimple_vuse(call) ||
        (callee && is_runtime_function(callee)))
        return;
    if (const Effects *effects = callee ? effects_of(callee) : nullptr)
        LibraryGuard(code, call).add(*effects);
    else if (callee && is_system_function(callee))
        LibraryGuard(code, call).give_up();
    else
        guard_own_call(call);
}

} // namespace offload
