uniform vec2 display_size;  // logical pixels

in vec2 position;  // logical pixels from the top left
in vec2 uv;
in vec4 colour;

out vec2 v_uv;
out vec4 v_colour;

void main() {
    v_uv = uv;
    v_colour = colour;
    gl_Position = vec4(position / display_size * 2.0 - 1.0, 0.0, 1.0);  // top row first, as pictures are
}
