"""What tables and figures are made of, whatever the section and the kind of outcome."""
