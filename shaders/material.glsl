// A material's values at this pixel.
#include "maps.glsl"

#ifdef BATCHED  // each piece of a run has these of its own, from batching.glsl
flat in vec4 piece_color;
flat in vec3 piece_emissive;
flat in vec2 piece_finish;
#else
#define piece_color M_BASE_COLOR
#define piece_emissive M_EMISSIVE
#define piece_finish vec2(M_METALLIC, M_ROUGHNESS)
#endif

vec4 base_color() {
    vec4 texel = BASE_COLOR_TEXEL;
    return piece_color * vec4(texel.rgb, SHINE_MIRRORS != 0 ? 1.0 : texel.a);
}

// How much of the sphere map shows on a surface of this opacity.
float shine_mask(float alpha) {
    if (SHINE_MIRRORS != 0) return 1.0 - BASE_COLOR_TEXEL.a;
    return HAS_ALPHA != 0 ? 1.0 : alpha;  // blending masks it already
}

vec2 metallic_roughness() {
    return piece_finish * METALLIC_ROUGHNESS_TEXEL.bg;
}

vec3 normal_texel() {
    return NORMAL_MAP != 0 ? NORMAL_TEXEL.xyz : vec3(0.5, 0.5, 1.0);
}

float occlusion() {
    return OCCLUSION_MAP != 0 ? mix(1.0, OCCLUSION_TEXEL.r, M_OCCLUSION_STRENGTH) : 1.0;
}

vec3 emissive() {
    return EMITS != 0 ? min(piece_emissive * M_EMISSIVE_STRENGTH, 1e30) * EMISSIVE_TEXEL.rgb : vec3(0.0);
}

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

vec3 bump() {
    return (normal_texel() * 2.0 - 1.0) * vec3(M_NORMAL_SCALE, M_NORMAL_SCALE, 1.0);
}

// Before any normal map, and on the side that shows.
vec3 geometric_normal() {
#if NORMALS
    return unit(TWO_SIDED != 0 && !gl_FrontFacing ? -eye_normal : eye_normal);
#else
    return unit(cross(dFdy(eye_position), dFdx(eye_position)));  // window Y runs down the picture
#endif
}

// Tangent, bitangent and normal. Without the mesh's own, they follow from how a map's UVs change across the screen.
mat3 tangent_frame(int how) {
    vec3 normal = geometric_normal();
    float side = gl_FrontFacing ? 1.0 : -1.0;  // from behind, the bumps are dents
#if TANGENTS
    vec3 tangent = unit(eye_tangent.xyz);
    return mat3(tangent * (TWO_SIDED != 0 ? side : 1.0), cross(normal, tangent) * eye_tangent.w, normal);
#else
    vec2 uv = (how & SECOND_UVS) != 0 ? uv1 : uv0;
    vec2 uv_right = dFdx(uv), uv_down = dFdy(uv);
    float winding = sign(uv_right.x * uv_down.y - uv_down.x * uv_right.y);
    vec3 tangent = unit(dFdx(eye_position) * uv_down.y - dFdy(eye_position) * uv_right.y);
    return mat3(tangent * winding * side, cross(normal, tangent) * abs(winding) * side, normal);
#endif
}

vec3 surface_normal() {
#if NORMALS
    vec3 normal = eye_normal;
#if TANGENTS
    if (NORMAL_MAP != 0) normal = mat3(eye_tangent.xyz, cross(normal, eye_tangent.xyz) * eye_tangent.w, normal) * bump();
#endif
#if TWO_SIDED
    if (!gl_FrontFacing) normal = -normal;
#endif
#else
    vec3 normal = NORMAL_MAP != 0 ? tangent_frame(NORMAL_MAP) * bump() : cross(dFdy(eye_position), dFdx(eye_position));
#endif
    return unit(normal);
}

#if SHINE_MAP
// A colour as the screen shows it, under the sphere map, whose top is what a surface facing up shows.
vec3 shiny(vec3 shown, float mask) {
    vec4 texel = texture(shine_map, 0.5 + vec2(0.5, -0.5) * surface_normal().xy);
    float weight = M_SHINE_STRENGTH * texel.a * clamp(mask, 0.0, 1.0);
    return min(shown * (SHINE_ADDED != 0 ? 1.0 : 1.0 - weight) + encode_srgb(texel.rgb * M_SHINE_COLOR) * weight, 1.0);
}
#endif

float specular() {
    return (OWN_SPECULAR != 0 ? M_SPECULAR : 1.0) * SPECULAR_TEXEL.a;
}

// Head on, without metal.
vec3 dielectric_reflectance() {
    float root = (M_IOR - 1.0) / (M_IOR + 1.0);
    vec3 reflectance = OWN_SPECULAR != 0 ? M_SPECULAR_COLOR * (root * root) : vec3(0.04);
    return min(reflectance * SPECULAR_COLOR_TEXEL.rgb, 1.0) * specular();
}

Surface material_surface(vec3 color) {
    vec2 finish = metallic_roughness();
    float metallic = GLOSSY != 0 ? finish.x : 0.0;
    vec3 head_on = dielectric_reflectance();
    float enters = (1.0 - metallic) * (1.0 - brightest(head_on));
    return Surface(
        color * enters, mix(head_on, color, metallic), mix(specular(), 1.0, metallic), finish.y,
        surface_normal(), occlusion(), emissive(), enters
    );
}

Surface matt_surface(vec3 color) {
    return Surface(color, vec3(0.04), 1.0, 0.6, surface_normal(), 1.0, vec3(0.0), 1.0);
}
