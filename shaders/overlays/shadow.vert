#include "overlays/grid.vert"
