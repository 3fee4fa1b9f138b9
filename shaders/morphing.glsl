// MORPH_TEXELS: texels per vertex and target, or 0 without morphs. They hold the offsets
// (position, u), then (normal, v), then the tangent.

#if MORPH_TEXELS > 0
uniform sampler2D morph_offsets;
uniform isampler2D morph_targets;  // each: first texel, first vertex, vertex count, the bits of its weight
uniform ivec2 morph_span;          // this draw's stretch of morph_targets, which lists active ones only
#endif

void morph(inout vec3 position, inout vec3 normal, inout vec3 tangent, inout vec2 uv) {
#if MORPH_TEXELS > 0
    int list = crowd_member() * (morph_span.y - morph_span.x);  // members' lists lie end to end
    for (int index = morph_span.x; index < morph_span.y; index++) {
        ivec4 target = texelFetch(morph_targets, wrapped(list + index), 0);
        int vertex = gl_VertexID - target.y;
        if (vertex < 0 || vertex >= target.z) continue;
        float weight = intBitsToFloat(target.w);
        int texel = target.x + vertex * MORPH_TEXELS;
        vec4 first = weight * texelFetch(morph_offsets, wrapped(texel), 0);
        position += first.xyz;
#if MORPH_TEXELS > 1
        vec4 second = weight * texelFetch(morph_offsets, wrapped(texel + 1), 0);
        normal += second.xyz;
        uv += vec2(first.w, second.w);
#endif
#if MORPH_TEXELS > 2
        tangent += weight * texelFetch(morph_offsets, wrapped(texel + 2), 0).xyz;
#endif
    }
#endif
}
