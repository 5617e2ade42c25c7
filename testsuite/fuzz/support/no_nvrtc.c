/* Preloaded into the compiler, this takes NVRTC's place.  It hands the device source to the script
 * that the macro SIMKERNELS names.  What that prints is the PTX, or on failure the log. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef SIMKERNELS
#define SIMKERNELS "simkernels"
#endif

enum { SUCCESS = 0, CREATION_FAILURE = 2, COMPILATION_FAILURE = 6 };

struct program {
    int source; /* a descriptor that the script inherits */
    char *printed;
};

/* The arguments after these name headers, and the plugin has none. */
int nvrtcCreateProgram(struct program **program, const char *source)
{
    int file = memfd_create("source", 0);
    if (dprintf(file, "%s", source) < 0 || !(*program = malloc(sizeof **program)))
        return CREATION_FAILURE;
    **program = (struct program){file, NULL};
    return SUCCESS;
}

int nvrtcCompileProgram(struct program *program)
{
    char command[sizeof SIMKERNELS + 32];
    snprintf(command, sizeof command, "'%s' /dev/fd/%d 2>&1", SIMKERNELS, program->source);
    FILE *script = popen(command, "re"); /* NOLINT(cert-env33-c) */
    if (!script)
        abort();
    size_t room = 0;
    if (getdelim(&program->printed, &room, '\0', script) < 0) {
        free(program->printed);
        program->printed = strdup("");
    }
    return pclose(script) == 0 ? SUCCESS : COMPILATION_FAILURE;
}

int nvrtcGetPTXSize(const struct program *program, size_t *size)
{
    *size = strlen(program->printed) + 1;
    return SUCCESS;
}

int nvrtcGetPTX(const struct program *program, char *text)
{
    memcpy(text, program->printed, strlen(program->printed) + 1);
    return SUCCESS;
}

int nvrtcGetProgramLogSize(const struct program *program, size_t *size)
{
    return nvrtcGetPTXSize(program, size);
}

int nvrtcGetProgramLog(const struct program *program, char *text)
{
    return nvrtcGetPTX(program, text);
}

int nvrtcDestroyProgram(struct program **program)
{
    close((*program)->source);
    free((*program)->printed);
    free(*program);
    return SUCCESS;
}
