// A line with round ends for each instance, in pixels from the top left. With no length it is a dot.
uniform vec2 size;  // of the picture

in vec2 head;
in vec2 tail;
in float radius;
in vec4 colour;

flat out vec2 v_shape;  // length and radius
flat out vec4 v_colour;
out vec2 v_offset;  // along and across, from the head

void main() {
    float span = distance(head, tail);
    vec2 along = span > 1e-3 ? (tail - head) / span : vec2(1.0, 0.0);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    v_offset = (corner * 2.0 - 1.0) * (radius + 0.5) + vec2(corner.x * span, 0.0);
    v_shape = vec2(span, radius);
    v_colour = colour;
    vec2 pixel = head + along * v_offset.x + vec2(-along.y, along.x) * v_offset.y;
    gl_Position = vec4(pixel / size * 2.0 - 1.0, 0.0, 1.0);
}
