/* <ctype.h>, as macros and as functions, in a region and in a recursive callee.
 * flags: -O2
 * flags: -O0 -fno-builtin
 */
#include <ctype.h>
#include <stdio.h>

enum { FIRST = -128, N = 384 };

static int classes[N], cases[N];
static const char text[] = "The 39 Steps, by J. Buchan (1915)";

static int count_words(const char *at)
{
    return !*at ? 0
                : count_words(at + 1) +
                      (isalnum((unsigned char)at[0]) && !isalnum((unsigned char)at[1]));
}

int main(void)
{
    int words = 0;
#pragma offload
    for (int c = FIRST; c < FIRST + N; c++) {
        classes[c - FIRST] = isalpha(c) + isblank(c) + iscntrl(c) + !isdigit(c) + isgraph(c) +
                             (islower)(c) + (isprint)(c) + ispunct(c) + isspace(c) + isupper(c) +
                             isxdigit(c);
        cases[c - FIRST] =
            toupper(c) * 1000 + (tolower)(c) + (toupper)(c * 1000) + tolower((char)c);
        words += count_words(text + (c - FIRST) % sizeof text);
    }
    unsigned hash = 0;
    for (int k = 0; k < N; k++)
        hash = (hash * 31 + classes[k]) * 31 + cases[k];
    printf("%u %d\n", hash, words);
}
