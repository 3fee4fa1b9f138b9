"""Quick find: any menu row, bone or clip, by its name."""
