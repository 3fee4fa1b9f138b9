// Shared by the links and the joints of a skeleton.

uniform vec4 colour;
uniform float thickness;  // of the outline, in pixels

const vec3 LIGHT = vec3(-0.45, 0.60, 0.66);  // eye space
const vec3 EDGE = vec3(0.05, 0.07, 0.11);

// Premultiplied. `edge` is the share of the pixel that the outline takes.
vec4 shade_bone(vec3 normal, float edge) {
    vec3 lit = colour.rgb * (0.74 + 0.36 * dot(normal, LIGHT));
    return mix(vec4(lit, 1.0) * colour.a, vec4(EDGE, 1.0) * sqrt(colour.a), edge);
}
