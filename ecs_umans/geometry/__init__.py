"""Vectors, walls, the torus and the cell grid: mathematics on numbers and arrays, with no world."""
