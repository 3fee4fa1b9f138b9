// The casters are split by height into three layers, and the higher a layer the more it is blurred.
// The first pass splits them and blurs across; the SECOND blurs down and joins them.

uniform sampler2D source;
uniform vec2 heights;  // at the depths 0 and 1, in widths of the map

out vec4 fragment;

const int REACH = 8;
const vec3 SPREADS = vec3(1.5, 2.8, 4.2);  // texels
const vec3 CEILINGS = vec3(0.07, 0.45, 4.0);
const vec3 STRENGTHS = vec3(0.55, 0.36, 0.30);

vec3 layers(vec2 place) {
    vec3 texel = textureLod(source, place, 0.0).rgb;
#if SECOND
    return texel;
#else
    return clamp(1.0 - mix(heights.x, heights.y, texel.r) / CEILINGS, 0.0, 1.0) * float(texel.r < 1.0);
#endif
}

// Lowered to reach zero at its ends, where a cut would show as an edge.
vec3 bell(int offset) {
    vec3 fall = -0.5 / (SPREADS * SPREADS);
    return exp(fall * float(offset * offset)) - exp(fall * float((REACH + 1) * (REACH + 1)));
}

// Written out, since a software driver would keep the loop and work out the bell at every pixel.
#define TAPS(n) sum += bell(n) * (layers(place - n * texel) + layers(place + n * texel)); total += 2.0 * bell(n);

void main() {
    vec2 size = vec2(textureSize(source, 0));
    vec2 place = gl_FragCoord.xy / size, texel = vec2(1 - SECOND, SECOND) / size;
    vec3 sum = bell(0) * layers(place), total = bell(0);
    TAPS(1) TAPS(2) TAPS(3) TAPS(4) TAPS(5) TAPS(6) TAPS(7) TAPS(8)
#if SECOND
    vec3 light = 1.0 - STRENGTHS * sum / total;
    fragment = vec4(0.0, 0.0, 0.0, 1.0 - light.x * light.y * light.z);
#else
    fragment = vec4(sum / total, 1.0);
#endif
}
