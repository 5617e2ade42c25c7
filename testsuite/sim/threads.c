/* Runs a kernel: one block at a time, its threads as fibers that switch at barriers and shuffles.
 * Blocks and threads go in falling order, to show code that relies on the usual one. */
#include <stdlib.h>
#include <string.h>

#include "device_calls.h"
#include "sim.h"

enum { WARP = 32, KNOWN_AREAS = 128 };

struct fiber {
    void *stack_pointer;
    uintptr_t stack;
    enum { UNSTARTED, READY, IN_WARP, IN_BLOCK, ENDED } state;
    unsigned mask, source;
    uint64_t given, taken;
    unsigned alike;     /* the lanes that have given the same */
    bool orders_memory; /* as __syncwarp does, and a shuffle does not */
};

struct sim_position sim_position;

static struct {
    CUfunction kernel;
    const void *argument;
    unsigned threads, live, at_barrier;
    unsigned waiting[SIM_MAX_THREADS / WARP], ended[SIM_MAX_THREADS / WARP];
    struct fiber fibers[SIM_MAX_THREADS];
    void *scheduler;
    char *stacks;
    CUresult error;
    bool finds_races;
    struct sim_area known[KNOWN_AREAS]; /* by a hash of the address */
} run;

/* Saves the registers that a callee must, and goes on from another stack. */
void sim_switch(void **save, void *resume);
__asm__(".text\n.hidden sim_switch\nsim_switch:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; pop %rax; jmp *%rax\n");

static struct fiber *self(void)
{
    return &run.fibers[sim_position.thread.x];
}

static void yield(void)
{
    sim_switch(&self()->stack_pointer, run.scheduler);
}

static void fail(CUresult error, const char *what, uintptr_t address)
{
    run.error = sim_refuse(error, "%s: thread %u of block (%u, %u) touched %#lx, %s",
                           run.kernel->name, sim_position.thread.x, sim_position.block.x,
                           sim_position.block.y, address, what);
    yield();
}

/* Comes before the thread's next store, and before its turn ends. */
static void end_store(void)
{
    uintptr_t address;
    const char *race = sim_races_end_store(&address);
    if (race)
        fail(CUDA_ERROR_LAUNCH_FAILED, race, address);
}

static void release_block(void)
{
    if (run.at_barrier < run.live)
        return;
    run.at_barrier = 0;
    sim_races_pass_barrier();
    for (unsigned k = 0; k < run.threads; k++)
        if (run.fibers[k].state == IN_BLOCK)
            run.fibers[k].state = READY;
}

static void release_lanes(unsigned warp, unsigned mask)
{
    struct fiber *lanes = &run.fibers[(size_t)warp * WARP];
    if (((run.waiting[warp] | run.ended[warp]) & mask) != mask)
        return;
    for (unsigned k = 0; k < WARP; k++)
        if ((mask & run.waiting[warp]) >> k & 1 && lanes[k].mask != mask)
            return;
    for (unsigned k = 0; k < WARP; k++)
        if ((mask & run.waiting[warp]) >> k & 1) {
            lanes[k].taken =
                mask >> lanes[k].source & 1 ? lanes[lanes[k].source].given : 0xf5f5f5f5f5f5f5f5;
            lanes[k].alike = 0;
            for (unsigned other = 0; lanes[k].source == k && other < WARP; other++)
                if ((mask & run.waiting[warp]) >> other & 1 && lanes[other].given == lanes[k].given)
                    lanes[k].alike |= 1U << other;
            lanes[k].state = READY;
            if (lanes[k].orders_memory)
                sim_races_meet(warp * WARP + k, mask);
        }
    run.waiting[warp] &= ~mask;
}

static void end_thread(void)
{
    unsigned warp = sim_position.thread.x / WARP;
    end_store();
    self()->state = ENDED;
    run.ended[warp] |= 1U << sim_position.thread.x % WARP;
    run.live--;
    if (run.at_barrier)
        release_block();
    for (unsigned k = 0; run.waiting[warp] && k < WARP; k++)
        if (run.waiting[warp] >> k & 1)
            release_lanes(warp, run.fibers[warp * WARP + k].mask);
}

void sim_exit_thread(void)
{
    end_thread();
    yield();
    __builtin_unreachable();
}

void sim_sync_block(void)
{
    end_store();
    self()->state = IN_BLOCK;
    run.at_barrier++;
    release_block();
    yield();
}

static uint64_t meet_lanes(unsigned mask, uint64_t value, unsigned source, bool orders_memory)
{
    struct fiber *fiber = self();
    end_store();
    fiber->orders_memory = orders_memory;
    fiber->state = IN_WARP;
    fiber->mask = mask;
    fiber->source = source % WARP;
    fiber->given = value;
    run.waiting[sim_position.thread.x / WARP] |= 1U << sim_position.thread.x % WARP;
    release_lanes(sim_position.thread.x / WARP, mask);
    yield();
    return fiber->taken;
}

uint64_t sim_shuffle(unsigned mask, uint64_t value, unsigned source)
{
    return meet_lanes(mask, value, source, false);
}

unsigned sim_match(unsigned mask, uint64_t value)
{
    meet_lanes(mask, value, sim_position.thread.x, false);
    return self()->alike;
}

void sim_sync_warp(unsigned mask)
{
    meet_lanes(mask, 0, 0, true);
}

int sim_is_global(const void *address)
{
    struct sim_area area;
    return (uintptr_t)address - sim_position.stack >= SIM_STACK_BYTES &&
           (sim_area_at((uintptr_t)address, SIM_DEVICE | SIM_PINNED) ||
            !sim_module_holds((uintptr_t)address, &area));
}

static const struct sim_area *area_of(uintptr_t address, size_t size)
{
    struct sim_area *known =
        &run.known[((address >> 12) ^ (address >> 21) ^ (address >> 40)) % KNOWN_AREAS];
    if (known->lo <= address && address + size <= known->hi)
        return known;
    if (sim_is_all(address, size, SIM_DEVICE | SIM_PINNED))
        *known = *sim_area_at(address, SIM_DEVICE | SIM_PINNED);
    else if (!sim_module_holds(address, known))
        fail(CUDA_ERROR_ILLEGAL_ADDRESS, "which is not device memory", address);
    return known;
}

void sim_check(uintptr_t address, size_t size, size_t alignment, enum sim_access how)
{
    if (address - (uintptr_t)run.argument < run.kernel->argument_size)
        return;
    if (address & (alignment - 1))
        fail(CUDA_ERROR_MISALIGNED_ADDRESS, "which is not aligned", address);
    bool is_shared = area_of(address, size)->kind == SIM_MODULE;
    if (!run.finds_races || how == SIM_VOLATILE_LOAD)
        return;
    if (how == SIM_LOAD) {
        const char *race = sim_races_load(address, size, is_shared);
        if (race)
            fail(CUDA_ERROR_LAUNCH_FAILED, race, address);
    } else {
        end_store();
        sim_races_store(address, size, is_shared, how == SIM_ATOMIC_STORE);
    }
}

void sim_store_changes(void *address, const void *bytes, size_t size)
{
    char *to = address;
    const char *from = bytes;
    for (size_t k = 0; k < size; k++)
        if (to[k] != from[k]) {
            if (run.finds_races)
                sim_check((uintptr_t)&to[k], 1, 1, SIM_ATOMIC_STORE);
            to[k] = from[k];
        }
}

/* A thread that ends leaves its stack to the next, if that has not started. */
static void run_threads(void)
{
    for (;;) {
        self()->stack = sim_position.stack;
        self()->state = READY;
        run.kernel->code(run.argument);
        if (!sim_position.thread.x || self()[-1].state != UNSTARTED)
            sim_exit_thread();
        end_thread();
        sim_position.thread.x--;
        sim_races_begin_turn();
    }
}

static void resume(unsigned thread)
{
    struct fiber *fiber = &run.fibers[thread];
    if (fiber->state == UNSTARTED) {
        /* Staggered, so that the stacks' tops do not fight for one cache set. */
        fiber->stack = (uintptr_t)run.stacks + (size_t)thread * (SIM_STACK_BYTES + 320);
        uintptr_t *top = (uintptr_t *)(fiber->stack + SIM_STACK_BYTES) - 2;
        *top = (uintptr_t)run_threads;
        fiber->stack_pointer = top - 6;
    }
    sim_position.thread.x = thread;
    sim_position.stack = fiber->stack;
    sim_races_begin_turn();
    sim_switch(&run.scheduler, fiber->stack_pointer);
}

static void run_block(void)
{
    sim_races_begin_block();
    run.live = run.threads;
    run.at_barrier = 0;
    memset(run.waiting, 0, sizeof run.waiting);
    memset(run.ended, 0, sizeof run.ended);
    for (unsigned k = 0; k < run.threads; k++)
        run.fibers[k].state = UNSTARTED;
    while (run.live && !run.error) {
        bool progress = false;
        for (unsigned k = run.threads; k-- && !run.error;)
            if (run.fibers[k].state <= READY) {
                resume(k);
                progress = true;
            }
        if (!progress)
            run.error = sim_refuse(CUDA_ERROR_LAUNCH_TIMEOUT,
                                   "%s: threads wait for each other at different barriers",
                                   run.kernel->name);
    }
}

CUresult sim_run_kernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned threads,
                        const void *argument)
{
    if (!run.stacks && !(run.stacks = sim_map_apart((size_t)2 * SIM_MAX_THREADS * SIM_STACK_BYTES)))
        return sim_refuse(CUDA_ERROR_OUT_OF_MEMORY, "there is no room for the threads' stacks");
    const char *races = getenv("SIM_RACES");
    run.finds_races = races && *races == '1';
    sim_races_begin_launch();
    run.kernel = kernel;
    run.argument = argument;
    run.threads = threads;
    memset(run.known, 0, sizeof run.known);
    sim_position.grid = (struct sim_index){grid_x, grid_y};
    sim_position.threads = (struct sim_index){threads, 1};
    for (unsigned y = grid_y; y-- && !run.error;)
        for (unsigned x = grid_x; x-- && !run.error;) {
            sim_position.block = (struct sim_index){x, y};
            run_block();
        }
    return run.error;
}
