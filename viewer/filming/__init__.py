"""Pictures and films of a described scene, drawn with no window. The command line and the window share them."""
