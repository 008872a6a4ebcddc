"""Settings that are declared once, and classes that are known by name."""
