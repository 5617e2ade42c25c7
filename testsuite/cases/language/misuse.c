/* Directives in the wrong place, bad clauses, and jumps out of a marked loop. */
int a[100];

#pragma offload /* error: inside a function */
int misuse(int n)
{
#pragma offload /* error: must be followed by */
    int total = 0;
#pragma offload map(a) /* error: not a clause */
    for (int i = 0; i < n; i++)
        a[i] = i;
#pragma offload private(totl) /* error: not declared */
    for (int i = 0; i < n; i++)
        total += a[i];
#pragma offload collapse(2) /* error: perfect nest */
    for (int i = 0; i < n; i++)
        a[i] = i;
#pragma offload independent independent /* error: more than one .independent. */
    for (int i = 0; i < n; i++)
        a[i] = i;
#ifndef __clang__ /* the linter would stop here */
#pragma offload
    {
        if (n == 1)
            break; /* error: not within a loop */
        continue;  /* error: not within a loop */
    }
#endif
out:
    return total;
}
