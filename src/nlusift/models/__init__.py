"""Networks, and how they are fitted, saved, loaded and asked."""
