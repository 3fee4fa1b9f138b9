// Light from all round. Directions have +Y up and +Z towards the viewer.

uniform sampler2D environment_map;  // Environment.texels, filtered linearly, without mipmaps
#ifndef STUDIO
#define STUDIO 0
#endif
#if STUDIO
const vec3 environment_sh[9] = vec3[9](STUDIO_SH);
#else
uniform vec3 environment_sh[9];  // Environment.irradiance
#endif

const float ENVIRONMENT_TILE = 129.0, ENVIRONMENT_LEVELS = 6.0;  // as in viewer/gpu/shading/prefilter.py

// What a mirror of this roughness shows. `direction` may have any length.
vec3 environment_radiance(vec3 direction, float roughness) {
    vec2 place = direction.xy / (abs(direction.x) + abs(direction.y) + abs(direction.z) + 1e-20);
    vec2 folded = 1.0 - abs(place.yx);
    place = mix(place, mix(folded, -folded, lessThan(place, vec2(0.0))), bvec2(direction.z < 0.0));
    place = 0.5 + place * (0.5 - 0.5 / ENVIRONMENT_TILE);

    float level = clamp(roughness, 0.0, 1.0) * (ENVIRONMENT_LEVELS - 1.0);
    float sharper = min(floor(level), ENVIRONMENT_LEVELS - 2.0);
    place.y = (place.y + sharper) / ENVIRONMENT_LEVELS;
    vec3 sharp = textureLod(environment_map, place, 0.0).rgb;
    vec3 soft = textureLod(environment_map, place + vec2(0.0, 1.0 / ENVIRONMENT_LEVELS), 0.0).rgb;
    return mix(sharp, soft, level - sharper);
}

// What a white matt surface shows. `normal` has unit length.
vec3 environment_irradiance(vec3 normal) {
    float x = normal.x, y = normal.y, z = normal.z;
    vec3 sum = 0.282095 * environment_sh[0]
        + 0.488603 * (environment_sh[1] * y + environment_sh[2] * z + environment_sh[3] * x)
        + 1.092548 * (environment_sh[4] * (x * y) + environment_sh[5] * (y * z) + environment_sh[7] * (x * z))
        + environment_sh[6] * (0.946175 * z * z - 0.315392)
        + environment_sh[8] * (0.546274 * (x * x - y * y));
    return max(sum, 0.0);
}
