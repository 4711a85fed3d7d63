"""The local page: takes files and answers, calls the Python interface, shows what it gives."""
