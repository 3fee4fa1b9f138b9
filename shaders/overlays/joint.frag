#include "overlays/bone.glsl"

flat in float v_radius;
in vec2 v_offset;

out vec4 fragment;

void main() {
    float inside = v_radius - length(v_offset);
    vec2 slope = vec2(0.8, -0.8) * v_offset / v_radius;
    vec3 normal = vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0)));
    float edge = 0.95 * clamp(0.8 * thickness + 0.5 - inside, 0.0, 1.0);
    fragment = shade_bone(normal, edge) * clamp(inside + 0.5, 0.0, 1.0);
}
