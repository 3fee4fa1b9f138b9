// From linear light to what a screen shows.

float brightest(vec3 color) {
    return max(max(color.r, color.g), color.b);
}

// Khronos PBR Neutral: leaves colours as they were painted, and rolls highlights off towards white.
// Its fractions are multiplied out, so that no division waits for another: software GL is bound by such chains.
vec3 tone_map(vec3 color) {
    float darkest = min(min(color.r, color.g), min(color.b, 0.08));
    float offset = darkest * (1.0 - 6.25 * darkest);
    float peak = clamp(brightest(color) - offset, 0.76, 1e9);
    float over = peak - 0.52, under = peak - 0.5776;  // the peak is rolled off to under / over
    float white = 0.15 * (peak - 0.76) * (peak - 0.76), whole = over + white;
    return (color - offset) * (under / (peak * whole)) + under * white / (over * whole);
}

// Within a quarter of a level of the sRGB curve. A quartic in the square root costs software GL far less than pow().
vec3 encode_srgb(vec3 color) {
    vec3 square = clamp(color, 0.0031308, 1.0);
    vec3 odd = 0.80107226 * square + 1.44324726, even = (0.28641577 * square + 0.9211345) * square + 0.03676925;
    return min(odd * sqrt(square) - even, 12.92 * max(color, 0.0));
}
