uniform vec4 colour;

out vec4 fragment;

void main() {
    fragment = vec4(0.8 * colour.rgb, 1.0) * colour.a * 0.8;
}
