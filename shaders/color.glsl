// From linear light to what a screen shows.

// Khronos PBR Neutral: leaves colours as they were painted, and rolls highlights off towards white.
vec3 tone_map(vec3 color) {
    float darkest = min(min(color.r, color.g), min(color.b, 0.08));
    color -= darkest - 6.25 * darkest * darkest;
    float peak = max(max(color.r, color.g), max(color.b, 0.76));
    float rolled = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3(rolled), color * (rolled / peak), 1.0 / (0.15 * (peak - rolled) + 1.0));
}

// Within a quarter of a level of the sRGB curve. Three square roots cost software GL far less than pow().
vec3 encode_srgb(vec3 color) {
    color = clamp(color, 0.0, 1.0);
    vec3 root2 = sqrt(color), root4 = sqrt(root2), root8 = sqrt(root4);
    vec3 curve = 0.662002687 * root2 + 0.684122060 * root4 - 0.323583601 * root8 - 0.022541147 * color;
    return mix(curve, 12.92 * color, lessThan(color, vec3(0.0031308)));
}

float brightest(vec3 color) {
    return max(max(color.r, color.g), color.b);
}
