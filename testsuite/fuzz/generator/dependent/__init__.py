"""Writes programs whose one marked loop may depend in any way, and runs several times on changing data.

Most dependences are a product of three choices: which two elements an iteration touches (spots.py),
what memory they are in (storage.py), and what it does with them (statements.py).
"""
