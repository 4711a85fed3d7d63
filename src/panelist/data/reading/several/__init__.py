"""Several data files and sample sheets, laid out as one."""
