/* Two steps of the heat equation on a rod whose ends are held. */
void step(double *cells, double *scratch, long count)
{
#pragma offload
    for (long i = 0; i < count; i++)
        scratch[i] =
            i == 0 || i == count - 1 ? cells[i] : (cells[i - 1] + 2 * cells[i] + cells[i + 1]) / 4;
#pragma offload
    for (long i = 1; i < count - 1; i++)
        cells[i] = (scratch[i - 1] + 2 * scratch[i] + scratch[i + 1]) / 4;
}
