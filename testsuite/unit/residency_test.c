/* What transfers wait for, and what eviction chooses.  The simulated GPU does no work until
 * something waits for it, so an event that has not passed shows that nothing waited. */
#include <stdlib.h>
#include <string.h>

#include "coherence/backing.h"
#include "coherence/eviction.h"
#include "unit.h"

#define ARRAY (2 * OFL_MIB) /* one granule */

static struct ofl_space *space;
static char *arrays;

/* A forked child cannot use the GPU.  The device holds four arrays. */
__attribute__((constructor)) static void prepare_process(void)
{
    setenv("CK_FORK", "no", 1);
    setenv("SIM_MEMORY", "9000000", 1);
}

static void start(void)
{
    if (!space) {
        ck_assert_msg(ofl_open_space(), "%s", ofl_device_error);
        space = ofl_enter_space("test");
        arrays = aligned_alloc(ARRAY, 8 * ARRAY);
    }
    ofl_flush(space);
    ofl_release_backing(space);
    memset(arrays, 1, 8 * ARRAY);
}

static char *array(int number)
{
    return arrays + number * ARRAY;
}

static struct ofl_range range_of(int number)
{
    return ofl_range_at(array(number), ARRAY);
}

/* Stands in for a kernel.  Returns an event that follows it. */
static ofl_event copy_on_device(int to, int from)
{
    struct ofl_footprint both[] = {
        {.range = range_of(from), .flags = OFL_FOOTPRINT_READ},
        {.range = range_of(to), .flags = OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT}};
    ofl_footprints footprints = {both, 2, 2};
    ck_assert(ofl_make_room(space, &footprints) && ofl_device_acquire(space, &footprints));
    space->device->copy(space->compute_stream, ofl_mirror(space, range_of(to).lo),
                        ofl_mirror(space, range_of(from).lo), ARRAY);
    ofl_device_commit(space, &footprints);
    ofl_set_fence(space);
    static OFL_ARRAY(ofl_event) events; /* the device has no way to destroy one */
    ofl_event done = space->device->create_event();
    OFL_PUSH(&events, done);
    space->device->record(done, space->compute_stream);
    return done;
}

static void write_on_host(int number, int byte)
{
    ofl_host_acquire_range(space, range_of(number), OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT);
    memset(array(number), byte, ARRAY);
}

static int read_on_host(int number)
{
    ofl_host_acquire_range(space, range_of(number), OFL_FOOTPRINT_READ);
    return memcmp(array(number), array(number) + 1, ARRAY - 1) == 0 ? *array(number) : -1;
}

static bool is_resident(int number)
{
    return ofl_map_any(&space->states, range_of(number), OFL_RESIDENT);
}

START_TEST(transfers_do_not_wait_for_work_on_other_bytes)
{
    start();
    write_on_host(0, 5);
    ofl_event first = copy_on_device(1, 0), second = copy_on_device(3, 2);
    space->device->await_stream(space->upload_stream);
    ck_assert(!space->device->has_passed(first));
    ck_assert_int_eq(read_on_host(1), 5);
    ck_assert(!space->device->has_passed(second));
}
END_TEST

START_TEST(an_upload_waits_for_work_that_reads_the_old_bytes_however_long_ago)
{
    start();
    for (int between = 0; between <= OFL_LOGGED; between += OFL_LOGGED) {
        write_on_host(0, 5);
        copy_on_device(1, 0);
        for (int k = 0; k < between; k++)
            ofl_log_work(&space->order, range_of(7), true);
        write_on_host(0, 6);
        copy_on_device(2, 0);
        space->device->await_stream(space->upload_stream);
        ck_assert_int_eq(read_on_host(1), 5);
        ck_assert_int_eq(read_on_host(2), 6);
    }
}
END_TEST

START_TEST(eviction_takes_dead_data_first_then_the_oldest_and_writes_it_back)
{
    start();
    write_on_host(0, 5);
    copy_on_device(2, 0);
    copy_on_device(4, 0);
    copy_on_device(6, 0);
    ofl_forget(space, range_of(6));
    copy_on_device(7, 0);
    ck_assert(is_resident(2) && is_resident(4));
    ck_assert_int_eq(*array(2), 1);

    copy_on_device(6, 0);
    ck_assert(!is_resident(2) && is_resident(4) && is_resident(0));
    ck_assert_int_eq(*array(2), 5);
    ck_assert(ofl_states_are_valid(space));
}
END_TEST

UNIT_TESTS(transfers_do_not_wait_for_work_on_other_bytes,
           an_upload_waits_for_work_that_reads_the_old_bytes_however_long_ago,
           eviction_takes_dead_data_first_then_the_oldest_and_writes_it_back)
