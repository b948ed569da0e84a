"""Where blocks and sentences start."""
