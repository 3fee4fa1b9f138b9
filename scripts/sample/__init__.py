"""The sample fox. Metres, Y up, facing +Z, soles on y = 0; the left side is +X."""
