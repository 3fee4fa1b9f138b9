"""Notes and verdicts on clips, and the page that shares them."""
