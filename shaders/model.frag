// SHOW is the display mode. The other switches are those of `surface_features` in features.py.
#include "frame.glsl"
#include "color.glsl"
#include "blending.glsl"
#include "lighting.glsl"

in vec3 eye_position;
#if NORMALS
in vec3 eye_normal;
#endif
#if TANGENTS
in vec4 eye_tangent;
#endif
#if UV0
in vec2 uv0;
#else
const vec2 uv0 = vec2(0.0);
#endif
#if UV1
in vec2 uv1;
#else
const vec2 uv1 = vec2(0.0);
#endif
#if COLORS
in vec4 vertex_color;
#else
const vec4 vertex_color = vec4(1.0);
#endif
#if WEIGHT_VIEW
in vec4 mapped;
#endif
#if TINTED
in vec4 tint;  // premultiplied
#endif

uniform vec2 alpha_range;  // a blended part draws in two passes, each keeping the alphas in a range

#include "material.glsl"
#include "display.glsl"
#if TOON
#include "toon.glsl"
#elif LIT
#include "pbr.glsl"
#endif

// The colour as the screen shows it, and how much of an empty background it covers: all, but for glass.
vec4 shaded(vec3 color) {
    vec3 to_eye = normalize(mix(vec3(0.0, 0.0, 1.0), -eye_position, perspective));
#if TOON
    return vec4(encode_srgb(toon_light(color, eye_position, to_eye)), 1.0);
#elif LIT
    return pbr(color, to_eye);
#else
    return vec4(encode_srgb(color), 1.0);
#endif
}

void main() {
    start_uv_animation();
    vec4 color = base_color() * vertex_color;
#if SHOW == SHOW_LIT || SHOW == SHOW_UNLIT || SHOW == SHOW_WIREFRAME
    vec4 shown = shaded(color.rgb);
#elif SHOW == SHOW_CLAY
    vec4 shown = shaded(CLAY);
#elif SHOW == SHOW_UV_CHECKER
    vec4 shown = shaded(checker(uv0));
#elif WEIGHT_VIEW
    vec4 shown = vec4(weight_map(), 1.0);
#else
    vec4 shown = vec4(channel(), 1.0);
#endif
#if SHINE_MAP
    shown.rgb = shiny(shown.rgb, shine_mask(color.a));
#endif
#if TINTED
    shown.rgb = shown.rgb * (1.0 - tint.a) + tint.rgb;
#endif
    blend(shown.rgb, BLEND != 0 && HAS_ALPHA != 0 ? clamp(color.a, 0.0, 1.0) : 1.0);
#if TRANSMISSION
    pixel.a *= max(shown.a, brightest(shown.rgb));
#endif
#if SHOW == SHOW_WIREFRAME
    pixel = wire(shown.rgb);
#endif

    // Discarding comes last: the derivatives above are undefined once a neighbour has gone.
#if MASK
    if (color.a < M_ALPHA_CUTOFF) discard;
#endif
#if BLEND && (BLENDING == BLEND_NORMAL || BLENDING == BLEND_ADD)  // in the others, alpha 0 has an effect
    if (pixel.a < alpha_range.x || pixel.a >= alpha_range.y) discard;
#endif
}
