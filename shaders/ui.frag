uniform sampler2D image;

in vec2 v_uv;
in vec4 v_colour;

out vec4 fragment;

void main() {
    fragment = v_colour * texture(image, v_uv);
}
