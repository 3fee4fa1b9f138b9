// COMBINED draws have no attributes: an index names a placement and a stage's vertex, and both are looked up.
uniform sampler2D stage_vertices;  // position, normal, tangent, both UVs, colour, and the stage's tint
uniform sampler2D placements;      // three texels of matrix, and a colour
uniform ivec2 surface_span;        // the surface's first vertex, and how many it has
uniform int color_source;          // 0: the vertex, 1: its stage's tint, 2: the placement

vec4 vertex_texel(int texel) {
    int vertex = surface_span.x + int(uint(gl_VertexID) % uint(surface_span.y));
    return texelFetch(stage_vertices, wrapped(6 * vertex + texel), 0);
}

vec4 placement_texel(int texel) {
    int placement = int(uint(gl_VertexID) / uint(surface_span.y));
    return texelFetch(placements, wrapped(4 * placement + texel), 0);
}

// Fills in the streams, and returns the placement's matrix.
mat3x4 look_up_vertex() {
    in_positions = vertex_texel(0).xyz;
#if NORMALS
    in_normals = vertex_texel(1).xyz;
#endif
#if TANGENTS
    in_tangents = vertex_texel(2);
#endif
#if UV0
    in_uv0 = vertex_texel(3).xy;
#endif
#if UV1
    in_uv1 = vertex_texel(3).zw;
#endif
#if COLORS
    in_colors = color_source == 2 ? placement_texel(3) : vertex_texel(4 + color_source);
#endif
    return mat3x4(placement_texel(0), placement_texel(1), placement_texel(2));
}
