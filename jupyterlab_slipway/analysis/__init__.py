"""Reports facts about cells and modules, in the kernel's own interpreter.

It runs as a zipapp, so it uses relative imports and the standard library of Python 3.9.
src/contract/facts.ts defines what it prints.
"""
