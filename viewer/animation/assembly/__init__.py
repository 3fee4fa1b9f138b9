"""Several models as one: how each fits its host, and the single model that they make."""
