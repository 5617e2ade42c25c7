/* The CPU time that the process's control group allows it, as under `docker --cpus`. */
#ifndef OFL_CGROUP_H
#define OFL_CGROUP_H

/* The least quota of the group and those above it, in CPUs and rounded up; INT_MAX if there is
 * none.  `root` goes before every path, and is empty except in tests. */
int ofl_cpu_quota(const char *root);

#endif
