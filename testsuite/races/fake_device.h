/* What passes between the fake device and the program that uses it. */
#ifndef FAKE_DEVICE_H
#define FAKE_DEVICE_H

#include "offload_launch.h"

/* The device's copy of one element. */
__attribute__((visibility("default"))) void *fake_mirror(const struct offload_launch *launch,
                                                         const void *host);

/* The program defines this: its one region, by hand. */
__attribute__((visibility("default"))) void fake_kernel(const struct offload_launch *launch);

#endif
