// The part of the picture that the ghost may cover.
uniform vec4 box;  // two corners in clip space

void main() {
    gl_Position = vec4(mix(box.xy, box.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1)), 0.0, 1.0);
}
