"""What compiled code needs: a cached compiler, threads, memory, maths and random numbers."""
