"""From options to the settings of a study."""
