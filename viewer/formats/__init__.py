"""A package for each family of formats. `contract` says what one must offer."""
