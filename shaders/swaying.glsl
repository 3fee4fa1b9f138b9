// SWAYS: whether the part's vertices hang on springs. The CPU runs them, and sends a texel for each vertex.

#if SWAYS
uniform sampler2D sway_offsets;
uniform ivec2 sway_span;  // this draw's first texel, or -1 at rest; and the vertex that it belongs to
#endif

void sway(inout vec3 position) {
#if SWAYS
    if (sway_span.x < 0) return;
    position += texelFetch(sway_offsets, wrapped(sway_span.x + gl_VertexID - sway_span.y), 0).xyz;
#endif
}
