// How much light reaches a point of the picture, from the mask that viewer/gpu/passes/shadows.py draws.
#if SHADOWED
#include "shadows/packing.glsl"

uniform sampler2D shadow_mask;

// The share of the key light (x) and of the ambient light (y). `position` is this fragment's, in eye space.
vec2 visibility(vec3 position) {
    // The mask has one surface for each pixel. At an edge, this fragment's may be in the pixel next door.
    const ivec2 AROUND[5] = ivec2[5](ivec2(0, 0), ivec2(1, 0), ivec2(-1, 0), ivec2(0, 1), ivec2(0, -1));
    ivec2 last = textureSize(shadow_mask, 0) - 1;
    vec2 nearest = vec2(1e30, 0.0);
    for (int tap = 0; tap < 5; tap++) {
        vec2 texel = texelFetch(shadow_mask, clamp(ivec2(gl_FragCoord.xy) + AROUND[tap], ivec2(0), last), 0).xy;
        texel.x = abs(texel.x - position.z);
        if (texel.x < nearest.x) nearest = texel;
    }
    // What is see-through is not in the mask. It shares the light of a surface close behind, as hair does a head's.
    float height = 2.0 * abs(projection[2][3] * position.z + projection[3][3]) / abs(projection[1][1]);
    return mix(unpack_shares(nearest.y), vec2(1.0), smoothstep(0.05, 0.2, nearest.x / height));
}
#else
vec2 visibility(vec3 position) {
    return vec2(1.0);
}
#endif
