"""Physics Subject Headings for papers."""
