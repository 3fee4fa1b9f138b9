// The fragment that each blend mode needs, given its factors in blending.py. BLENDING is the mode.
// Alpha says how much the fragment covers, so that it shows on a transparent background: a mode that
// brightens leaves its own colour there, and one that darkens leaves a black stain.
layout(location = 0, index = 0) out vec4 pixel;
#if BLENDING == BLEND_SUBTRACT
layout(location = 0, index = 1) out vec4 second_pixel;
#endif

float grey(vec3 color) {
    return dot(color, vec3(1.0 / 3.0));
}

void blend(vec3 color, float alpha) {
#if BLENDING == BLEND_NORMAL
    pixel = vec4(color, 1.0) * alpha;
#elif BLENDING == BLEND_ADD
    pixel = vec4(color, brightest(color)) * alpha;
#elif BLENDING == BLEND_DARKEN
    // The picture's multiplier may reach 2 and a fragment stops at 1, so each factor applies half.
    pixel = vec4(0.5 * (color + 1.0 - alpha), max(alpha - grey(color), 0.0));
#elif BLENDING == BLEND_SUBTRACT
    pixel = vec4(color, 1.0);
    second_pixel = vec4(alpha);
#elif BLENDING == BLEND_REVERSE_SUBTRACT
    pixel = vec4(color, grey(color)) * alpha;
#elif BLENDING == BLEND_MULTIPLY
    pixel = vec4(color, 1.0 - grey(color));
#elif BLENDING == BLEND_EXCLUSION
    pixel = vec4(color, brightest(color));
#else
    pixel = vec4(1.0 - color, grey(color));
#endif
}
