uniform vec3 top;
uniform vec3 bottom;

in float v_down;

out vec4 fragment;

void main() {
    // The gradient spans only some twenty levels, whose steps would show as bands.
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    fragment = vec4(mix(top, bottom, v_down) + (noise - 0.5) / 255.0, 1.0);
}
