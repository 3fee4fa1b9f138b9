#include "overlays/cover.glsl"

uniform mat3 to_direction;  // from clip space to the environment's

out vec3 v_direction;

void main() {
    gl_Position = vec4(covering_corner(), 0.0, 1.0);
    v_direction = to_direction * vec3(gl_Position.xy, 1.0);
}
