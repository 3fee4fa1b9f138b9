"""The colours of the weight maps, shared by the shader and the legend: sRGB, from 0 to 1."""

ZERO_COLOR = (0.36, 0.39, 0.45)  # exactly nothing, so that the faintest stray weight stands out
RAMP = ((0.16, 0.30, 0.95), (0.10, 0.78, 0.90), (0.30, 0.85, 0.30), (1.00, 0.86, 0.20), (0.98, 0.20, 0.16))
COUNTS = (*RAMP, (0.95, 0.35, 0.95))  # for 1, 2, 3, 4, 5 to 8, and more influences
COUNT_LABELS = ("1", "2", "3", "4", "5-8", "9+")
RAMP_DEFINES = {"ZERO_COLOR": f"vec3{ZERO_COLOR}", "RAMP_STOPS": ", ".join(f"vec3{stop}" for stop in RAMP)}
