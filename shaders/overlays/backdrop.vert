#include "overlays/cover.glsl"

out float v_down;  // 0 at the top, 1 at the bottom

void main() {
    gl_Position = vec4(covering_corner(), 0.0, 1.0);
    v_down = 0.5 + 0.5 * gl_Position.y;
}
