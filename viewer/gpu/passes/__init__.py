"""Draw lists, and the render passes that make a picture of them."""
