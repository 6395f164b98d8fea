"""A regular package, or a stray one named tests among the dependencies would take its place."""
