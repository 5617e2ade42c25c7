/* A stream, with launches that wait to be submitted together. */
#ifndef OFL_CUDA_QUEUE_H
#define OFL_CUDA_QUEUE_H

#include "device/cuda_driver.h"

ofl_stream ofl_cuda_create_stream(bool is_urgent);

void ofl_cuda_launch(cuda_stream stream, ofl_kernel kernel, struct ofl_grid grid, void *argument);

void ofl_cuda_enqueue(ofl_stream stream, ofl_kernel kernel, struct ofl_grid grid,
                      const void *argument, size_t size);

/* Submits what waits, and returns the driver's stream. */
cuda_stream ofl_cuda_submit(ofl_stream stream);

#endif
