"""How much input is taken. Each limit is far above real use, and stops a slip from filling the
memory or running for days."""

LARGEST_NUMBER = 1e12
"""Up to here float64 resolves a millimetre, and float32 can still hold a square."""
LARGEST_ID = 2**53
"""Up to here a float64 holds every whole number, as other tools need."""

LARGEST_FILE = 1024  # MiB
LARGEST_FLOOR_PLAN = 64  # MiB
DEEPEST_INCLUDE = 16
MOST_ERRORS = 10_000

MOST_AGENTS = 2_000_000
MOST_EDGES = 1_000_000
MOST_CORNERS = 8000
MOST_CANDIDATES = 100_000
MOST_REPEATS = 50
"""How many times a range or an obstacle may reach around a toric world."""

MOST_STEPS = 10**9
MOST_FRAMES = 10**7
MOST_RUNS = 100_000
