// The display modes that stand in for a material.

const vec3 CLAY = vec3(0.52, 0.45, 0.39);

// Eight squares to a side, redder as U rises and greener as V does, so that a flip shows.
vec3 checker(vec2 uv) {
    vec2 cell = floor(fract(uv) * 8.0);
    vec2 blur = fwidth(uv) * 8.0 + 1e-6;
    vec2 side = clamp((abs(fract(uv * 4.0 - 0.25) - 0.5) * 4.0 - 1.0) / blur, -1.0, 1.0);
    return vec3(0.2 + cell * 0.1, 0.55) * (0.6 + 0.4 * side.x * side.y);
}

// Dark on a light surface and light on a dark one. Premultiplied.
vec4 wire(vec3 surface) {
    return vec4(vec3(dot(surface, vec3(0.3, 0.6, 0.1)) > 0.25 ? 0.04 : 0.7), 1.0) * 0.6;
}

// Colours are encoded as sRGB; any other value is the level itself, as its texture stores it.
vec3 channel() {
#if SHOW == SHOW_NORMALS
    return 0.5 + 0.5 * (eye_to_model * surface_normal());
#elif SHOW == SHOW_VERTEX_COLORS
    return encode_srgb(vertex_color.rgb);
#elif SHOW == SHOW_BASE_COLOR
    return encode_srgb(base_color().rgb);
#elif SHOW == SHOW_ALPHA
    return vec3(base_color().a * vertex_color.a);
#elif SHOW == SHOW_METALLIC
    return metallic_roughness().xxx;
#elif SHOW == SHOW_ROUGHNESS
    return metallic_roughness().yyy;
#elif SHOW == SHOW_NORMAL_MAP
    return normal_texel();
#elif SHOW == SHOW_OCCLUSION
    return vec3(occlusion());
#else
    return encode_srgb(emissive());
#endif
}

#if WEIGHT_VIEW
const vec3 RAMP[5] = vec3[](RAMP_STOPS);

vec3 ramp(float value) {
    vec3 color = RAMP[0];
    for (int stop = 1; stop < 5; stop++) color = mix(color, RAMP[stop], clamp(value * 4.0 - float(stop - 1), 0.0, 1.0));
    return mix(ZERO_COLOR, color, clamp(value * 500.0, 0.0, 1.0));
}

// Shaded just enough to show the form: a surface that faces the eye has the legend's own colour.
vec3 weight_map() {
    vec3 color = SHOW == SHOW_WEIGHTS || SHOW == SHOW_CAP_DISTANCE ? ramp(mapped.a) : mapped.rgb;
#if LIT
    color *= 0.5 + 0.5 * abs(surface_normal().z);
#endif
    return color;
}
#endif
