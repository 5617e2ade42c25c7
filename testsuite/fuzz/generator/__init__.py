"""Writes random C programs.

All arithmetic is unsigned, or on whole numbers that a float holds exactly, so every order of a sum
prints the same.  The marked loops of program.py are independent apart from idioms, and loops in its
marked blocks may depend in any way.  dependent/, ordinary/ and system/ are other kinds.
"""
