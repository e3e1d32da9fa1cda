"""Cells that start from a live kernel's variables, and whose own variables go back to it.

`away` runs in the step. The rest runs in the kernel, which imports it from the runner's zipapp.
"""
