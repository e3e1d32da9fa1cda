"""Samples what a step uses: CPU, memory and GPUs. docs/store.md describes the records."""
