"""Gives the cells the kernel's packages, in a folder that comes before the image's own."""
