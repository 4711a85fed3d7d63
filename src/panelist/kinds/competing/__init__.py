"""A time to an event that another event may rule out. The question is the cause-specific one."""
