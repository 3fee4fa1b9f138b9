// MToon, as VRMC_materials_mtoon 1.0 defines it. Its colours are shown as they are, without tone mapping.

// The surface's colour under a white light, from the shade colour to the lit one. `reaching` is 0 in a cast shadow.
vec3 toon_ramp(vec3 lit, vec3 shade, float shading, float reaching) {
    float feather = max(1.0 - M_SHADING_TOONY, 1e-5);
    return mix(shade, lit, clamp(0.5 + 0.5 * shading / feather, 0.0, 1.0) * reaching);
}

vec3 toon_rim(vec3 normal, vec3 to_eye) {
    float edge = clamp(1.0 - dot(normal, to_eye) + M_RIM_LIFT, 0.0, 1.0);
    vec3 rim = M_RIM_COLOR * pow(edge, max(M_RIM_POWER, 1e-5));
#if MATCAP_MAP
    vec3 right = unit(vec3(to_eye.z, 0.0, -to_eye.x)), up = cross(to_eye, right);
    rim += M_MATCAP_COLOR * texture(matcap_map, 0.5 + 0.495 * vec2(dot(right, normal), -dot(up, normal))).rgb;
#endif
    return rim * RIM_TEXEL.rgb;
}

vec3 toon_light(vec3 lit, vec3 position, vec3 to_eye) {
    vec3 normal = surface_normal(), shade = M_SHADE_COLOR * SHADE_TEXEL.rgb;
    float shift = M_SHADING_SHIFT;
#if SHADING_SHIFT_MAP
    shift += M_SHADING_SHIFT_SCALE * SHADING_SHIFT_TEXEL.r;
#endif
    vec2 reaching = visibility(position);

    vec3 even = 0.5 * (environment_irradiance(vec3(0.0, 1.0, 0.0)) + environment_irradiance(vec3(0.0, -1.0, 0.0)));
    vec3 light = mix(environment_irradiance(in_environment(normal)), even, M_GI_EQUALIZATION);
#if STUDIO
    // Nothing rolls highlights off, so the studio is a white light that shows the lit colour just as it was painted.
    const float KEY_SHARE = 0.75;
    light *= (1.0 - KEY_SHARE) / even;
#endif
    vec3 color = lit * light * reaching.y;
#if STUDIO
    color += KEY_SHARE * toon_ramp(lit, shade, dot(normal, TO_KEY) + shift, reaching.x);
    light += KEY_SHARE;
#endif
#if PUNCTUAL
    for (int index = 0; index < int(lamp_count); index++) {
        vec3 to_light;
        vec3 shining = lamp_light(index, position, to_light);
        color += shining * toon_ramp(lit, shade, dot(normal, to_light) + shift, 1.0);
        light += shining;
    }
#endif
    color += toon_rim(normal, to_eye) * mix(vec3(1.0), light, M_RIM_LIGHTING) + emissive();
#if OUTLINE
    return M_OUTLINE_COLOR * mix(vec3(1.0), color * EXPOSURE, M_OUTLINE_LIGHTING);
#else
    return color * EXPOSURE;
#endif
}
