"""The questions after the panel, a module or a folder for each. None of them feeds a panel."""
