"""The stages of a run, one a file. Each says what its result depends on, and calls the package that does the work.

Planning must stay free of torch, so a stage imports what needs it inside `compute`.
"""
