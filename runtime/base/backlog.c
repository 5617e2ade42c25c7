/* The signal's data waits here, and the kernel queues a token for it.  While a thread has data
 * here, each signal of that number that comes is put behind it, and a token brings none of its own.
 * So there are as many entries as tokens. */
#include "base/backlog.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

enum { ENTRIES = 256, TOKEN = -0x0ff10ad, CLAIMED = -1 }; /* a token has that as its si_errno */

static struct entry {
    _Atomic pid_t thread; /* 0 if it is vacant */
    uint64_t serial;
    siginfo_t info;
} entries[ENTRIES];

static atomic_uint_least64_t serials;

static bool is_queued(const siginfo_t *info)
{
    return info->si_signo >= SIGRTMIN;
}

static struct entry *oldest(int number)
{
    pid_t self = gettid();
    struct entry *found = NULL;
    for (struct entry *entry = entries; entry < entries + ENTRIES; entry++)
        if (entry->thread == self && entry->info.si_signo == number &&
            (!found || entry->serial < found->serial))
            found = entry;
    return found;
}

static void fill(struct entry *entry, const siginfo_t *info)
{
    entry->serial = serials++;
    entry->info = *info;
    entry->thread = gettid();
}

siginfo_t ofl_join_backlog(const siginfo_t *info)
{
    siginfo_t token = *info;
    for (int k = 0; k < ENTRIES && is_queued(info) && token.si_errno != TOKEN; k++)
        if (atomic_compare_exchange_strong(&entries[k].thread, &(pid_t){0}, CLAIMED)) {
            fill(&entries[k], info);
            token.si_errno = TOKEN;
        }
    return token;
}

void ofl_pass_through_backlog(siginfo_t *info)
{
    struct entry *due = is_queued(info) && serials ? oldest(info->si_signo) : NULL;
    if (!due)
        return;
    siginfo_t came = *info;
    *info = due->info;
    if (came.si_errno == TOKEN)
        due->thread = 0;
    else
        fill(due, &came);
}

void ofl_drop_backlog(int number)
{
    for (struct entry *entry = entries; entry < entries + ENTRIES; entry++)
        if (entry->thread > 0 && entry->info.si_signo == number)
            entry->thread = 0;
}
