"""Writes programs whose one marked loop has the forms that people write, alone or a few together.

A form is a function that adds what it needs to a draft, and returns statements for the loop's body.
What one form computes, as a scan's value, later ones may use.
"""
