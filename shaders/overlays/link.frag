#include "overlays/bone.glsl"

flat in vec3 v_normal;
noperspective in vec3 v_corner;

out vec4 fragment;

void main() {
    vec3 across = dFdx(v_corner), down = dFdy(v_corner);
    vec3 heights = inversesqrt(across * across + down * down + 1e-12);  // of the triangle, in pixels
    vec3 inside = v_corner * heights;
    float edge = clamp(0.7 * thickness + 0.5 - min(inside.x, min(inside.y, inside.z)), 0.0, 1.0);
    // Where a face is thin, as towards its tip, it would be all outline.
    float breadth = min(heights.y, heights.z) * (1.0 - v_corner.x);
    float room = clamp(breadth / (2.5 * thickness), 0.45, 0.95);
    fragment = shade_bone(v_normal, edge * room);
}
