// Shared by the links and the joints of a skeleton.

uniform vec4 colour;
uniform float thickness;  // of the outline, in pixels

flat in float v_fade;

const vec3 LIGHT = vec3(-0.45, 0.60, 0.66);  // eye space
const vec3 EDGE = vec3(0.02, 0.04, 0.09);

// Premultiplied. `edge` is the share of the pixel that the outline takes.
// A light body in a dark outline, so that one of them stands out on any surface; only the body is see-through.
vec4 shade_bone(vec3 normal, float edge) {
    vec3 lit = min(colour.rgb * (0.95 + 0.3 * dot(normal, LIGHT)), 1.0);
    return mix(vec4(lit, 1.0) * colour.a, vec4(EDGE, 1.0) * min(2.2 * colour.a, 1.0), edge) * v_fade;
}
