// KHR_materials_clearcoat: a clear dielectric layer over everything else, emission included.

// What it lets through is `1 - fresnel`.
struct Coat {
    vec3 normal;
    float facing;
    float roughness;
    float fresnel;  // towards the eye, times the coat's strength
    float flattened;  // the same for light from all round, as in `ambient_fresnel`
};

Coat material_coat(vec3 to_eye) {
    vec3 normal = geometric_normal();  // the base's normal map does not dent it
    if (CLEARCOAT_NORMAL_MAP != 0) {
        vec3 tilt = (CLEARCOAT_NORMAL_TEXEL.xyz * 2.0 - 1.0) * vec3(vec2(M_CLEARCOAT_NORMAL_SCALE), 1.0);
        normal = unit(tangent_frame(CLEARCOAT_NORMAL_MAP) * tilt);
    }
    float facing = clamp(dot(normal, to_eye), 1e-3, 1.0);
    float strength = M_CLEARCOAT * CLEARCOAT_TEXEL.r, roughness = M_CLEARCOAT_ROUGHNESS * CLEARCOAT_ROUGHNESS_TEXEL.g;
    float rim = schlick_weight(facing);
    return Coat(
        normal, facing, roughness, strength * (0.04 + 0.96 * rim), strength * (0.04 + max(0.96 - roughness, 0.0) * rim)
    );
}

float coat_direct(Coat coat, vec3 to_eye, vec3 to_light) {
    float lit = max(dot(coat.normal, to_light), 0.0);
    return coat.fresnel * ggx(coat.roughness, lit, coat.facing, dot(to_eye, to_light)) * lit;
}

vec3 coat_ambient(Coat coat, vec3 to_eye) {
    return coat.flattened * reflection(coat.normal, to_eye, coat.facing, coat.roughness);
}
