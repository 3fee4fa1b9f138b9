// WEIGHT_VIEW and TINTED: the CPU sends a texel for each vertex. See vertex_maps.py.

#if WEIGHT_VIEW || TINTED
uniform sampler2D vertex_maps;
uniform ivec3 map_span;  // the first texel of this draw's map and of its tint, or -1; and the vertex they belong to

vec4 map_texel(int first, vec4 otherwise) {
#ifndef COMBINED
    if (first >= 0) return texelFetch(vertex_maps, wrapped(first + gl_VertexID - map_span.z), 0);
#endif
    return otherwise;
}
#endif
#if WEIGHT_VIEW
out vec4 mapped;
#endif
#if TINTED
out vec4 tint;
#endif

void map_vertex() {
#if WEIGHT_VIEW
    mapped = map_texel(map_span.x, vec4(ZERO_COLOR, 0.0));
#endif
#if TINTED
    tint = map_texel(map_span.y, vec4(0.0));
#endif
}
