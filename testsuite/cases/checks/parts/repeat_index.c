void repeat_index(int *indices, int at);

void repeat_index(int *indices, int at)
{
    indices[at] = indices[0];
}
