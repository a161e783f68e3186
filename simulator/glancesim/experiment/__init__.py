"""Running a study: its conflicts, its drives, and the folder that keeps the result."""
