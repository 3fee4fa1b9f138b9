#include "overlays/dither.glsl"

uniform vec3 top;
uniform vec3 bottom;

in float v_down;

out vec4 fragment;

void main() {
    fragment = vec4(mix(top, bottom, v_down) + dither(), 1.0);
}
