// KHR_materials_iridescence: thin-film interference, after Belcour and Barla (2017).

// The eye's response, in linear sRGB, to a path difference in nanometres: Gaussians fitted in Fourier space.
vec3 film_sensitivity(float path, vec3 shift) {
    const vec3 HEIGHT = vec3(5.4856e-13, 4.4201e-13, 5.2481e-13);
    const vec3 PLACE = vec3(1.6810e6, 1.7953e6, 2.2084e6), VARIANCE = vec3(4.3278e9, 9.3046e9, 6.6121e9);
    const mat3 XYZ_TO_RGB = mat3(
        3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560, 1.0572252
    );
    float phase = 2.0e-9 * PI * path;
    vec3 xyz = HEIGHT * sqrt(2.0 * PI * VARIANCE) * cos(PLACE * phase + shift) * exp(-phase * phase * VARIANCE);
    xyz.x += 9.7470e-14 * sqrt(2.0 * PI * 4.5282e9) * cos(2.2399e6 * phase + shift.x) * exp(-phase * phase * 4.5282e9);
    return XYZ_TO_RGB * xyz / 1.0685e-7;
}

// The reflectance of a film, `thickness` nanometres deep, on a base that reflects `head_on` without it.
vec3 film_fresnel(vec3 head_on, float thickness, float facing) {
    float ior = mix(1.0, M_IRIDESCENCE_IOR, smoothstep(0.0, 0.03, thickness));
    float inside = sqrt(max(1.0 - (1.0 - facing * facing) / (ior * ior), 0.0));  // the cosine in the film
    float top = (ior - 1.0) / (ior + 1.0);
    top = mix(top * top, 1.0, schlick_weight(facing));

    vec3 root = sqrt(clamp(head_on, 0.0, 0.9999)), base_ior = (1.0 + root) / (1.0 - root);
    vec3 bottom = (base_ior - ior) / (base_ior + ior);
    bottom = mix(bottom * bottom, vec3(1.0), schlick_weight(inside));
    vec3 shift = PI + PI * vec3(lessThan(base_ior, vec3(ior)));

    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    vec3 total = top + returned, term = returned - (1.0 - top);
    for (float order = 1.0; order < 2.5; order++) {
        term *= sqrt(round_trip);
        total += term * 2.0 * film_sensitivity(order * 2.0 * ior * thickness * inside, order * shift);
    }
    return max(total, 0.0);
}

// Puts the film's reflectance, which already has the angle in it, in place of Schlick's.
void add_film(inout Surface surface, vec3 color, float facing) {
    float thickness = mix(M_IRIDESCENCE_THICKNESS_MIN, M_IRIDESCENCE_THICKNESS_MAX, IRIDESCENCE_THICKNESS_TEXEL.g);
    float strength = thickness > 0.0 ? M_IRIDESCENCE * IRIDESCENCE_TEXEL.r : 0.0, metallic = metallic_roughness().x;
    vec3 on_dielectric = film_fresnel(dielectric_reflectance(), thickness, facing);
    vec3 on_metal = film_fresnel(color, thickness, facing);
    surface.head_on = mix(surface.head_on, mix(on_dielectric, on_metal, metallic), strength);
    surface.grazing *= 1.0 - strength;
    surface.enters = mix(surface.enters, (1.0 - metallic) * max(1.0 - brightest(on_dielectric), 0.0), strength);
    surface.diffuse = color * surface.enters;
}
