"""The shipped scenarios, and the shipped policies in policies/."""
