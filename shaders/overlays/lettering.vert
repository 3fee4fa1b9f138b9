// A rectangle, in pixels from the top left.
uniform vec4 box;  // left, top, right, bottom
uniform vec2 size;  // of the picture

out vec2 v_texel;

void main() {
    v_texel = vec2(gl_VertexID & 1, gl_VertexID >> 1) * (box.zw - box.xy);
    gl_Position = vec4((box.xy + v_texel) / size * 2.0 - 1.0, 0.0, 1.0);
}
