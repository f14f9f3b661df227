"""Worker processes that are killed past a limit on time or memory, and the jobs that run in them."""
