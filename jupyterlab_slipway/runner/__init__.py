"""Runs one step of a plan, on this machine or in a pod.

It travels as a zipapp, so it uses relative imports and the standard library of Python 3.9.
"""
