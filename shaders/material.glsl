// A material's values at this pixel. Each *_MAP is 0 without that texture, else a sum of:
#define MAPPED 1
#define SECOND_UVS 2
#define MIRROR_U 4
#define MIRROR_V 8
#define TRANSFORMED 16

uniform vec4 material[24];  // these six, then two rows of a UV transform for each slot
#define BASE_COLOR material[0]
#define EMISSIVE material[1].rgb
#define ALPHA_CUTOFF material[1].a
#define METALLIC material[2].x
#define ROUGHNESS material[2].y
#define NORMAL_SCALE material[2].z
#define OCCLUSION_STRENGTH material[2].w
#define REFLECTANCE (OWN_SPECULAR != 0 ? material[3].rgb : vec3(0.04))
#define SPECULAR (OWN_SPECULAR != 0 ? material[3].a : 1.0)
#define TRANSMISSION material[4].x
#define SHINE_COLOR material[5].rgb
#define SHINE_STRENGTH material[5].a

uniform sampler2D base_color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map;
uniform sampler2D specular_map, specular_color_map, transmission_map, shine_map;

// `how` and `slot` are constants, so the compiler keeps only what a part uses. No texture reads as white.
vec4 look_up(sampler2D map, int how, int slot) {
    if (how == 0) return vec4(1.0);
    vec2 uv = (how & SECOND_UVS) != 0 ? uv1 : uv0;
    if ((how & TRANSFORMED) != 0) uv = vec3(uv, 1.0) * mat2x3(material[6 + 2 * slot].xyz, material[7 + 2 * slot].xyz);
    // moderngl cannot ask for mirrored wrapping.
    vec2 folded = 1.0 - abs(mod(uv, 2.0) - 1.0);
    return texture(map, mix(uv, folded, bvec2(how & MIRROR_U, how & MIRROR_V)));
}

vec4 base_color() {
    vec4 texel = look_up(base_color_map, BASE_COLOR_MAP, 0);
    return BASE_COLOR * vec4(texel.rgb, SHINE_MIRRORS != 0 ? 1.0 : texel.a);
}

// How much of the sphere map shows on a surface of this opacity.
float shine_mask(float alpha) {
    if (SHINE_MIRRORS != 0) return 1.0 - look_up(base_color_map, BASE_COLOR_MAP, 0).a;
    return HAS_ALPHA != 0 ? 1.0 : alpha;  // blending masks it already
}

vec2 metallic_roughness() {
    return vec2(METALLIC, ROUGHNESS) * look_up(metallic_roughness_map, METALLIC_ROUGHNESS_MAP, 1).bg;
}

vec3 normal_texel() {
    return NORMAL_MAP != 0 ? look_up(normal_map, NORMAL_MAP, 2).xyz : vec3(0.5, 0.5, 1.0);
}

float occlusion() {
    return OCCLUSION_MAP != 0 ? mix(1.0, look_up(occlusion_map, OCCLUSION_MAP, 3).r, OCCLUSION_STRENGTH) : 1.0;
}

vec3 emissive() {
    return EMITS != 0 ? EMISSIVE * look_up(emissive_map, EMISSIVE_MAP, 4).rgb : vec3(0.0);
}

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

vec3 bump() {
    return (normal_texel() * 2.0 - 1.0) * vec3(NORMAL_SCALE, NORMAL_SCALE, 1.0);
}

// For a mesh without normals. The face's own tangents follow from how its UVs change across the screen.
vec3 flat_normal() {
    vec3 right = dFdx(eye_position), down = dFdy(eye_position);  // window Y runs down the picture
    vec3 normal = cross(down, right);
    if (NORMAL_MAP == 0) return normal;
    vec2 uv = (NORMAL_MAP & SECOND_UVS) != 0 ? uv1 : uv0;
    vec2 uv_right = dFdx(uv), uv_down = dFdy(uv);
    float winding = sign(uv_right.x * uv_down.y - uv_down.x * uv_right.y);
    vec3 tangent = unit(right * uv_down.y - down * uv_right.y);
    normal = unit(normal);
    // From behind, the bumps are dents.
    float side = gl_FrontFacing ? 1.0 : -1.0;
    return mat3(tangent * winding * side, cross(normal, tangent) * abs(winding) * side, normal) * bump();
}

vec3 surface_normal() {
#if NORMALS
    vec3 normal = eye_normal;
#if TANGENTS
    normal = mat3(eye_tangent.xyz, cross(normal, eye_tangent.xyz) * eye_tangent.w, normal) * bump();
#endif
#if TWO_SIDED
    if (!gl_FrontFacing) normal = -normal;
#endif
#else
    vec3 normal = flat_normal();
#endif
    return unit(normal);
}

// A colour as the screen shows it, under the sphere map, whose top is what a surface facing up shows.
vec3 shiny(vec3 shown, float mask) {
    vec4 texel = texture(shine_map, 0.5 + vec2(0.5, -0.5) * surface_normal().xy);
    float weight = SHINE_STRENGTH * texel.a * clamp(mask, 0.0, 1.0);
    return min(shown * (SHINE_ADDED != 0 ? 1.0 : 1.0 - weight) + encode_srgb(texel.rgb * SHINE_COLOR) * weight, 1.0);
}

Surface material_surface(vec3 color) {
    vec2 finish = metallic_roughness();
    float metallic = GLOSSY != 0 ? finish.x : 0.0;
    float specular = SPECULAR * look_up(specular_map, SPECULAR_MAP, 5).a;
    vec3 head_on = min(REFLECTANCE * look_up(specular_color_map, SPECULAR_COLOR_MAP, 6).rgb, 1.0) * specular;
    float enters = (1.0 - metallic) * (1.0 - brightest(head_on));
    vec3 diffuse = color * enters;
    float clearness = 0.0;
#if TRANSMISSIVE
    // Blending can neither tint nor blur what lies behind, so a tint and frosting stay on the surface.
    float passes = TRANSMISSION * look_up(transmission_map, TRANSMISSION_MAP, 7).r * (1.0 - 0.6 * finish.y);
    clearness = passes * 0.5 * (brightest(diffuse) + min(min(diffuse.r, diffuse.g), diffuse.b));
    diffuse = max(diffuse - clearness, diffuse * (1.0 - passes));
#endif
    return Surface(
        diffuse, mix(head_on, color, metallic), mix(specular, 1.0, metallic), finish.y,
        surface_normal(), occlusion(), emissive(), clearness
    );
}

Surface matt_surface(vec3 color) {
    return Surface(color, vec3(0.04), 1.0, 0.6, surface_normal(), 1.0, vec3(0.0), 0.0);
}
