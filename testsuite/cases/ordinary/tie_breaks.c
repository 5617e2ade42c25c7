/* Ties go by further keys, in any spelling, and then by the position.
 * flags: -O2
 * flags: -O0
 */
#include "digest.h"

enum { N = 3000 };
static double score[N];
static int age[N], rank[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        score[i] = scatter(i) % 5;
        age[i] = (int)(scatter(i + 1) % 7);
        rank[i] = (int)(scatter(i + 2) % 11);
    }
    double best = -1;
    int youngest = 0, at = -1, highest = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (score[i] > best) {
            best = score[i];
            youngest = age[i];
            at = i;
        } else if (score[i] == best && age[i] < youngest) {
            youngest = age[i];
            at = i;
        }
    printf("%g %d %d\n", best, youngest, at);
    best = 9;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (i % 3 == 0 || score[i] > best)
            continue;
        if (score[i] < best || (age[i] != youngest ? age[i] > youngest : rank[i] >= highest)) {
            best = score[i];
            youngest = age[i];
            highest = rank[i];
            at = i;
        }
    }
    printf("%g %d %d %d\n", best, youngest, highest, at);
}
