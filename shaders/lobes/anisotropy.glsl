// KHR_materials_anisotropy: the specular lobe is rougher along one direction of the surface.

struct Grain {
    vec3 along;  // the rougher direction
    vec3 across;
    float strength;
};

Grain material_grain(vec3 normal) {
    vec3 texel = ANISOTROPY_TEXEL.rgb;
    vec2 flow = ANISOTROPY_MAP != 0 ? texel.rg * 2.0 - 1.0 : vec2(1.0, 0.0);
    float cosine = cos(M_ANISOTROPY_ROTATION), sine = sin(M_ANISOTROPY_ROTATION);
    vec3 along = tangent_frame(ANISOTROPY_MAP) * vec3(mat2(cosine, sine, -sine, cosine) * flow, 0.0);
    // A mesh with neither tangents nor UVs has no direction: any will do, at no strength.
    bool directed = dot(along, along) > 1e-12;
    vec3 across = unit(cross(normal, directed ? along : vec3(0.48, 0.6, 0.64)));
    return Grain(cross(across, normal), across, directed ? M_ANISOTROPY * texel.b : 0.0);
}

// As `ggx`, with Burley's distribution and the height-correlated visibility.
float anisotropic_ggx(Grain grain, Surface surface, vec3 to_eye, vec3 to_light) {
    float narrow = max(surface.roughness * surface.roughness, LEAST_ALPHA);
    float wide = mix(narrow, 1.0, grain.strength * grain.strength);
    mat3 frame = mat3(grain.along, grain.across, surface.normal);
    vec3 eye = to_eye * frame, light = to_light * frame, alphas = vec3(wide, narrow, 1.0);
    vec3 slope = unit(eye + light) / alphas;
    float spread = max(dot(slope, slope), 1e-6);
    float masking = max(light.z, 0.0) * length(eye * alphas) + max(eye.z, 1e-3) * length(light * alphas);
    return 0.5 / (wide * narrow * spread * spread * masking);
}

// The environment is blurred evenly, so a bent normal stretches its reflection.
vec3 bent_normal(Grain grain, Surface surface, vec3 to_eye) {
    float straight = 1.0 - grain.strength * (1.0 - surface.roughness);
    straight *= straight;
    return unit(mix(cross(cross(grain.across, to_eye), grain.across), surface.normal, straight * straight));
}
