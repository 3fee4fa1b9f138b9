"""Running a command on every model of a folder or an archive."""
