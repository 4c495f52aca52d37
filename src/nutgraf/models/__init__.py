"""Everything that travels with a checkpoint. Flat, and imports nothing else of nutgraf."""
