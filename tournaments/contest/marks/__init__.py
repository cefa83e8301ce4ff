"""Each student's marks, as a sheet and as files for course sites."""
