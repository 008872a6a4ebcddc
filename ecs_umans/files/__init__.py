"""Reading a user's file within limits, and writing one that is never seen half done."""
