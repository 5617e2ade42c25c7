"""Writes programs that have threads, processes, signals and streams around their regions.

A program's data shares a block with memory that the C library keeps (tenants.py).  One of the plots of
threads.py and signals.py says who runs its regions and who looks at the results.  No output depends on timing.
"""
