"""What a finished study says, and its folder."""
