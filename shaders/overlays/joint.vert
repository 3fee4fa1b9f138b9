// A square for each instance, facing the screen.
uniform vec2 size;  // of the picture

in vec2 centre;  // pixels from the top left
in float radius;
in float fade;  // its share of the opacity

flat out float v_fade;
flat out float v_radius;
out vec2 v_offset;

void main() {
    v_fade = fade;
    v_radius = radius;
    v_offset = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (radius + 1.0);
    gl_Position = vec4((centre + v_offset) / size * 2.0 - 1.0, 0.0, 1.0);
}
