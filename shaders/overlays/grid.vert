uniform mat4 to_clip;  // from the square of ground, which spans -1 to 1 in X and Z

out vec2 v_place;

void main() {
    v_place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = to_clip * vec4(v_place.x, 0.0, v_place.y, 1.0);
    gl_Position.z = 0.0;  // never cut by the near or the far plane
}
