"""Output: the terminal, errors, pictures, films and the files that hold them."""
