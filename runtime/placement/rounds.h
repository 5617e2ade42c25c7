/* Which way a whole time loop is fastest, as a function of numbers alone.  Times are seconds. */
#ifndef OFL_ROUNDS_H
#define OFL_ROUNDS_H

#include <stdbool.h>

/* Of all its loops, on the CPU. */
enum ofl_way { OFL_EACH_ITS_OWN, OFL_ALL_AS_WRITTEN, OFL_ALL_ON_THREADS, OFL_WAYS };

/* Empty when zeroed. */
struct ofl_rounds {
    const void *anchor; /* the loop whose runs mark the steps, or null */
    double anchor_work, last_seen, patience;
    unsigned steps, steps_per_round; /* the second is 0 until the first round has ended */
    double start, hoped;             /* of this round; and what threads should have saved in it */
    unsigned rounds, trials;         /* since the last trial began or ended; and in all */
    double best, best_before;        /* of the last rounds, and of those before the trial */
    enum ofl_way way, chosen;        /* they differ in a trial */
    double on_host;                  /* the least that a round has taken there of late, or 0 */
    unsigned resident_rounds;
    double on_device;
};

/* A loop, and the program's coming to it. */
struct ofl_arrival {
    const void *loop;
    double work, now;
};

/* With nothing on the device.  Rounds that end while the cores are busy tell nothing. */
enum ofl_way ofl_choose_way(struct ofl_rounds *rounds, struct ofl_arrival arrival,
                            bool are_cores_busy);

/* Threads have run the loop, and by its own measure have saved `saved`. */
void ofl_note_threads(struct ofl_rounds *rounds, struct ofl_arrival arrival, double saved);

/* With data on the device.  Returns what its stay has lost, once it is clear that it has. */
double ofl_judge_stay(struct ofl_rounds *rounds, struct ofl_arrival arrival);

#endif
