// KHR_materials_sheen: fibres that catch the light at grazing angles, after Conty and Kulla (2017).

struct Sheen {
    vec3 color;
    float roughness;
    float albedo;  // towards the eye
};

// The integral of `sheen_direct` over the hemisphere. Rows go by roughness, and columns by the root of the cosine.
const float SHEEN_ALBEDO[64] = float[64](
    1.000, 1.000, 0.547, 0.079, 0.003, 0.000, 0.000, 0.000,
    1.000, 1.000, 0.651, 0.258, 0.065, 0.008, 0.000, 0.000,
    0.750, 0.771, 0.584, 0.361, 0.187, 0.075, 0.019, 0.001,
    0.646, 0.690, 0.571, 0.411, 0.265, 0.148, 0.066, 0.013,
    0.639, 0.694, 0.601, 0.470, 0.334, 0.216, 0.122, 0.046,
    0.670, 0.731, 0.649, 0.531, 0.400, 0.278, 0.178, 0.090,
    0.703, 0.764, 0.688, 0.578, 0.451, 0.327, 0.223, 0.132,
    0.701, 0.760, 0.689, 0.587, 0.470, 0.351, 0.251, 0.164
);

float sheen_albedo(float cosine, float roughness) {
    vec2 place = clamp(vec2(sqrt(cosine), roughness), 0.0, 0.9999) * 7.0, share = fract(place);
    int first = int(place.y) * 8 + int(place.x);
    vec2 left = vec2(SHEEN_ALBEDO[first], SHEEN_ALBEDO[first + 8]);
    vec2 right = vec2(SHEEN_ALBEDO[first + 1], SHEEN_ALBEDO[first + 9]);
    vec2 roots = mix(sqrt(left), sqrt(right), share.x);  // nearer to straight lines than the values are
    float root = mix(roots.x, roots.y, share.y);
    return root * root;
}

Sheen material_sheen(float facing) {
    float roughness = max(M_SHEEN_ROUGHNESS * SHEEN_ROUGHNESS_TEXEL.a, 0.07);  // smoother, it falls between pixels
    return Sheen(M_SHEEN_COLOR * SHEEN_COLOR_TEXEL.rgb, roughness, sheen_albedo(facing, roughness));
}

float sheen_fit(float cosine, float alpha) {
    float smoothness = (1.0 - alpha) * (1.0 - alpha);
    vec4 fit = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    return fit.x / (1.0 + fit.y * pow(max(cosine, 1e-6), fit.z)) + fit.w * cosine + mix(-4.32054, -4.85967, smoothness);
}

float sheen_lambda(float cosine, float alpha) {
    return exp(cosine < 0.5 ? sheen_fit(cosine, alpha) : 2.0 * sheen_fit(0.5, alpha) - sheen_fit(1.0 - cosine, alpha));
}

// The "Charlie" distribution and its visibility. The cosines are as for `ggx`.
vec3 sheen_direct(Sheen sheen, float lit, float facing, float between) {
    float alpha = sheen.roughness * sheen.roughness;
    float sine2 = 1.0 - (lit + facing) * (lit + facing) / max(2.0 + 2.0 * between, 1e-4);
    float distribution = (1.0 + 0.5 / alpha) * pow(max(sine2, 1e-6), 0.5 / alpha);
    float masking = (1.0 + sheen_lambda(facing, alpha) + sheen_lambda(lit, alpha)) * 4.0 * facing * lit;
    return sheen.color * distribution / max(masking, 1.0) * lit;
}
