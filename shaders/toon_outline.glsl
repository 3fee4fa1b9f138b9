// MToon's outline: the deformed surface pushed out along its normals, of which the back faces are drawn.
// OUTLINE is 1 for a width in metres, and 2 for a share of the picture's height.
#if !UV0
const vec2 uv0 = vec2(0.0);
#endif
#if !UV1
const vec2 uv1 = vec2(0.0);
#endif
#include "maps.glsl"

uniform float metre;  // in eye space

// In clip space, from a position and a unit normal in eye space.
vec4 outline_position(vec3 position, vec3 normal) {
    start_uv_animation();
    float width = M_OUTLINE_WIDTH * OUTLINE_WIDTH_TEXEL.g;
#if OUTLINE == 1
    vec4 clip = projection * vec4(position + normal * (width * metre), 1.0);
#else
    vec4 clip = projection * vec4(position, 1.0);
    vec2 outward = unit(vec3(normal.xy, 0.0)).xy * vec2(projection[0][0], projection[1][1]) / abs(projection[1][1]);
    clip.xy += outward * (2.0 * width * clip.w);
#endif
    clip.z += 1e-6 * clip.w;  // where it has no width, a two-sided surface hides it
    return clip;
}
