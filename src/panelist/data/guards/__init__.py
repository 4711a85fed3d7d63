"""What keeps noise from looking like a discovery: each guard groups, leaves out or stops."""
