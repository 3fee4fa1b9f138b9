"""The rig check and the Findings tab."""
