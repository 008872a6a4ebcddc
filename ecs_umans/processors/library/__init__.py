"""The built-in processors, one subject a file. Names and columns are Vadere's."""
