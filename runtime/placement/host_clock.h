/* A thread's clock that stands still in loops that have regions, whoever runs them.  In seconds. */
#ifndef OFL_HOST_CLOCK_H
#define OFL_HOST_CLOCK_H

/* Notes the time, and returns how much has passed since it was last noted there; at first,
 * infinity. */
double ofl_host_seconds_since(_Atomic double *mark, double time);

/* A loop has taken so long, or is about to. */
void ofl_stop_host_clock(double seconds);

#endif
