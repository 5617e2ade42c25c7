/* Built without the plugin: gives the C library memory to keep. */
#include <stdio.h>
#include <stdlib.h>

void hand_over(char *buffer, size_t size, char *state, size_t state_size)
{
    setvbuf(stdout, buffer, _IOFBF, size);
    initstate(1, state, state_size);
}
