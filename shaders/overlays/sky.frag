#include "color.glsl"
#include "environment.glsl"
#include "overlays/dither.glsl"

uniform float brightness;

in vec3 v_direction;

out vec4 fragment;

const float BLUR = 0.3;  // as a mirror's roughness

void main() {
    fragment = vec4(encode_srgb(tone_map(brightness * environment_radiance(v_direction, BLUR))) + dither(), 1.0);
}
