"""The validation boundary: the steps of `ModelBuilder.build()`. Nothing after it checks a model again."""
