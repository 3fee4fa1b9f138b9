uniform vec4 colour;

flat in float v_fade;

out vec4 fragment;

void main() {
    fragment = vec4(0.8 * colour.rgb, 1.0) * colour.a * v_fade * 0.8;
}
