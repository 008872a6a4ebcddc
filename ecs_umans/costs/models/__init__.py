"""One file for each cost function: its paper, its parameters and its formula."""
