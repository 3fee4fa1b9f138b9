// A corner of the one triangle that covers the picture, in clip space.
vec2 covering_corner() {
    return vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
}
