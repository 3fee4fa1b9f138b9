// KHR_materials_transmission and KHR_materials_dispersion: what lies behind, looked up in the picture so far.

uniform sampler2D behind;  // see viewer/gpu/passes/transmission.py

#define GLASS_IOR (M_IOR < 1.0 ? 1e3 : M_IOR)  // 0 stands for infinity

// A surface blurs less as its index nears that of air.
float refracted_roughness(float roughness) {
    return roughness * clamp(2.0 * GLASS_IOR - 2.0, 0.0, 1.0);
}

// Where in the picture, from 0 to 1, the ray from the eye leaves the body. A thin wall does not bend it.
vec2 exit_place(vec3 normal, vec3 to_eye, float ior) {
#if VOLUME
    vec4 clip = projection * vec4(eye_position + unit(refract(-to_eye, normal, 1.0 / ior)) * volume_depth(), 1.0);
    return 0.5 + 0.5 * clip.xy / max(clip.w, 1e-9);
#else
    return gl_FragCoord.xy / vec2(textureSize(behind, 0));
#endif
}

// Four taps hide the mipmap's blocks. Without roughness they fall together.
vec4 blurred_behind(vec2 place, float roughness) {
    vec2 size = vec2(textureSize(behind, 0));
    float level = log2(size.y) * roughness;
    vec2 reach = 0.4 * (exp2(level) - 1.0) / size, other = vec2(reach.x, -reach.y);
    return 0.25 * (
        textureLod(behind, place + reach, level) + textureLod(behind, place - reach, level)
        + textureLod(behind, place + other, level) + textureLod(behind, place - other, level)
    );
}

// Premultiplied, and already tone mapped.
vec4 refracted(Surface surface, vec3 to_eye) {
    float roughness = refracted_roughness(surface.roughness);
    vec4 seen = blurred_behind(exit_place(surface.normal, to_eye, GLASS_IOR), roughness);
#if DISPERSION
    float spread = (GLASS_IOR - 1.0) * 0.025 * M_DISPERSION;
    seen.r = blurred_behind(exit_place(surface.normal, to_eye, max(GLASS_IOR - spread, 1.0)), roughness).r;
    seen.b = blurred_behind(exit_place(surface.normal, to_eye, GLASS_IOR + spread), roughness).b;
#endif
    return seen;
}

// The glint of a light behind the surface: that of its mirror image in front.
float transmitted_direct(Surface surface, vec3 to_eye, float facing, vec3 to_light) {
    float lit = max(-dot(surface.normal, to_light), 0.0);
    float between = dot(to_eye, to_light + 2.0 * lit * surface.normal);
    return ggx(refracted_roughness(surface.roughness), lit, facing, between) * lit;
}
