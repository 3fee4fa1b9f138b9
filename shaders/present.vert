#include "overlays/cover.glsl"

void main() {
    gl_Position = vec4(covering_corner(), 0.0, 1.0);
}
