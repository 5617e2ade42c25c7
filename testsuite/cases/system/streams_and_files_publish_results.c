/* One thread tells another that an array is ready: through a stream, through a redirected standard
 * output, and by making a directory.  The other changes the array, and answers the same way.
 * flags: -O2 -pthread
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { N = 2000, WAYS = 3 };

static int cells[N], seen[WAYS], sums[WAYS];
static FILE *tell, *listen, *answer, *hear;
static char folder[] = "/tmp/offload-test-XXXXXX", flag[64];

static void *consume(void *unused)
{
    for (int way = 0; way < WAYS; way++) {
        if (way < 2)
            getc(listen);
        while (way == 2 && access(flag, F_OK) != 0) {
        }
        seen[way] = cells[N - 1];
        cells[5] += 1000;
        if (way == 2)
            rmdir(flag);
        else
            putc('!', answer);
    }
    return unused;
}

static void produce(int way)
{
#pragma offload
    for (int i = 0; i < N; i++)
        cells[i] += i + way;
}

static void add_up(int way)
{
    int sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += cells[i];
    sums[way] = sum;
}

static void open_pipe(FILE **from, FILE **to)
{
    int ends[2];
    if (pipe(ends) != 0)
        exit(1);
    *from = fdopen(ends[0], "r");
    *to = fdopen(ends[1], "w");
    setbuf(*to, NULL);
}

int main(void)
{
    pthread_t thread;
    int output = dup(1);
    open_pipe(&listen, &tell);
    open_pipe(&hear, &answer);
    snprintf(flag, sizeof flag, "%s/ready", mkdtemp(folder));
    pthread_create(&thread, NULL, consume, NULL);

    produce(0);
    putc('!', tell);
    getc(hear);
    add_up(0);

    dup2(fileno(tell), 1);
    dup2(fileno(hear), 0);
    setbuf(stdout, NULL);
    produce(1);
    putchar('!');
    getchar();
    add_up(1);
    dup2(output, 1);

    produce(2);
    mkdir(flag, 0700);
    while (access(flag, F_OK) == 0) {
    }
    add_up(2);

    pthread_join(thread, NULL);
    for (int way = 0; way < WAYS; way++)
        printf("%d %d\n", seen[way], sums[way]);
    return rmdir(folder);
}
