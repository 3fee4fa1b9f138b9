uniform sampler2D darkness;

in vec2 v_place;

out vec4 fragment;

void main() {
    fragment = textureLod(darkness, 0.5 + 0.5 * v_place, 0.0);
}
