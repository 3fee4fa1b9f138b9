// One instance for each particle, already in eye space. The four corners come from the vertex's number.
#include "frame.glsl"

in vec3 in_center;
in vec3 in_across;
in vec3 in_along;
in vec4 in_color;
in vec4 in_cell;  // the flip-book frame's top left, and its size

out vec2 corner;
out vec2 uv;
flat out vec4 tint;

void main() {
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) - 0.5;
    uv = in_cell.xy + in_cell.zw * vec2(0.5 + corner.x, 0.5 - corner.y);
    tint = in_color;
    gl_Position = projection * vec4(in_center + corner.x * in_across + corner.y * in_along, 1.0);
}
