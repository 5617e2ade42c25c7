/* A misplaced directive or a bad clause is an error in C++ too. */
#pragma offload /* error: inside a function */

template <class T> void clear(T *items, int count)
{
#pragma offload collapse(2) /* error: only the 'device' clause applies to a block */
    {
        for (int i = 0; i < count; i++)
            items[i] = 0;
    }
#pragma offload /* error: must be followed by */
    count = 0;
}

void fill(int *items)
{
#pragma offload private(missing) /* error: is not declared */
    for (int i = 0; i < 10; i++)
        items[i] = 1;
    if (items) {
#pragma offload /* error: must be followed by */
    }
}
