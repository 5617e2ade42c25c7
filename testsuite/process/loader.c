/* Loads a library with dlopen, and calls its function `run`. */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    void *library = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    int (*run)(void) = library ? (int (*)(void))dlsym(library, "run") : NULL;
    if (!run)
        fprintf(stderr, "%s\n", dlerror());
    return run ? run() : 1;
}
