// A sum in C++, through a template and a lambda.

template <class Term> static double sum(long count, Term term)
{
    double total = 0;
#pragma offload
    for (long i = 0; i < count; i++)
        total += term(i);
    return total;
}

extern "C" double energy(const double *cells, long count)
{
    return sum(count, [cells](long i) { return cells[i] * cells[i]; });
}
