"""What instruments and pipelines write: a catalogue of descriptions, and one reader for all."""
