"""nlusift timed beside what a user would pick instead. See docs/performance.md."""
