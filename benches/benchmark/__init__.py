"""The parts of `just benchmark`, which real_guards.py runs."""
