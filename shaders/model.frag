// LIT, MASK, BLEND and TWO_SIDED come from the material. Each *_MAP is 0 without that texture, else a sum of:
#define MAPPED 1
#define SECOND_UVS 2
#define MIRROR_U 4
#define MIRROR_V 8

#include "frame.glsl"
#include "color.glsl"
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
out vec4 pixel;

uniform vec4 material[3];
#define BASE_COLOR material[0]
#define EMISSIVE material[1].rgb
#define ALPHA_CUTOFF material[1].a
#define METALLIC material[2].x
#define ROUGHNESS material[2].y
#define NORMAL_SCALE material[2].z
#define OCCLUSION_STRENGTH material[2].w

uniform sampler2D base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map;
uniform vec2 alpha_range;  // a blended part draws in two passes, each keeping the alphas in a range

vec4 look_up(sampler2D map, int how) {
    vec2 uv = (how & SECOND_UVS) != 0 ? uv1 : uv0;
    // moderngl cannot ask for mirrored wrapping.
    vec2 folded = 1.0 - abs(mod(uv, 2.0) - 1.0);
    return texture(map, mix(uv, folded, bvec2(how & MIRROR_U, how & MIRROR_V)));
}

vec3 surface_normal() {
#if NORMALS
    vec3 normal = eye_normal;
#if NORMAL_MAP
    vec3 bump = (look_up(normal_map, NORMAL_MAP).xyz * 2.0 - 1.0) * vec3(NORMAL_SCALE, NORMAL_SCALE, 1.0);
    normal = mat3(eye_tangent.xyz, cross(normal, eye_tangent.xyz) * eye_tangent.w, normal) * bump;
#endif
#if TWO_SIDED
    if (!gl_FrontFacing) normal = -normal;
#endif
#else
    vec3 normal = cross(dFdy(eye_position), dFdx(eye_position));  // window Y runs down the picture
#endif
    return normal * inversesqrt(max(dot(normal, normal), 1e-36));
}

vec3 lit_color(vec3 color) {
    Surface surface = Surface(color, surface_normal(), METALLIC, ROUGHNESS, 1.0);
    vec3 emissive = EMISSIVE;
#if METALLIC_ROUGHNESS_MAP
    vec4 texel = look_up(metallic_roughness_map, METALLIC_ROUGHNESS_MAP);
    surface.metallic *= texel.b;
    surface.roughness *= texel.g;
#endif
#if OCCLUSION_MAP
    surface.occlusion = mix(1.0, look_up(occlusion_map, OCCLUSION_MAP).r, OCCLUSION_STRENGTH);
#endif
#if EMISSIVE_MAP
    emissive *= look_up(emissive_map, EMISSIVE_MAP).rgb;
#endif
    vec3 to_eye = normalize(mix(vec3(0.0, 0.0, 1.0), -eye_position, perspective));
    return tone_map(shade(surface, to_eye) + emissive);
}

void main() {
    vec4 color = BASE_COLOR * vertex_color;
#if BASE_COLOR_MAP
    color *= look_up(base_color_map, BASE_COLOR_MAP);
#endif
#if LIT
    color.rgb = lit_color(color.rgb);
#endif

    // Discarding comes last: the derivatives above are undefined once a neighbour has gone.
    float alpha = 1.0;
#if MASK
    if (color.a < ALPHA_CUTOFF) discard;
#elif BLEND
    alpha = clamp(color.a, 0.0, 1.0);
    if (alpha < alpha_range.x || alpha >= alpha_range.y) discard;
#endif
    pixel = vec4(encode_srgb(color.rgb), 1.0) * alpha;
}
