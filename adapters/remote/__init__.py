"""The Remote port over GitPython, which is slow to import and is imported nowhere else."""
