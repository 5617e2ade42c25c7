/* Preloaded, this shows the device file through which WSL2 reaches a GPU. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int access(const char *path, int mode)
{
    return strcmp(path, "/dev/dxg") == 0 ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}
