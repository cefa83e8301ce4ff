"""Every call that differs between operating systems, and writing a file safely."""
