// The casters are split by height into three layers, and the higher a layer the more it is blurred.
// The first pass splits them and blurs across; the SECOND blurs down and joins them.

uniform sampler2D source;
uniform vec2 heights;  // at the depths 0 and 1, in widths of the map

out vec4 fragment;

const int REACH = 8;
const vec3 SPREADS = vec3(1.5, 2.8, 4.2);  // texels
const vec3 CEILINGS = vec3(0.07, 0.45, 4.0);
const vec3 STRENGTHS = vec3(0.55, 0.36, 0.30);

vec3 layers(int offset) {
    ivec2 last = textureSize(source, 0) - 1;
    ivec2 texel = clamp(ivec2(gl_FragCoord.xy) + offset * ivec2(1 - SECOND, SECOND), ivec2(0), last);
#if SECOND
    return texelFetch(source, texel, 0).rgb;
#else
    float depth = texelFetch(source, texel, 0).r;
    return clamp(1.0 - mix(heights.x, heights.y, depth) / CEILINGS, 0.0, 1.0) * float(depth < 1.0);
#endif
}

// Lowered to reach zero at its ends, where a cut would show as an edge.
vec3 bell(int offset) {
    vec3 fall = -0.5 / (SPREADS * SPREADS);
    return exp(fall * float(offset * offset)) - exp(fall * float((REACH + 1) * (REACH + 1)));
}

void main() {
    vec3 sum = vec3(0.0), total = vec3(0.0);
    for (int offset = -REACH; offset <= REACH; offset++) {
        sum += bell(offset) * layers(offset);
        total += bell(offset);
    }
#if SECOND
    vec3 light = 1.0 - STRENGTHS * sum / total;
    fragment = vec4(0.0, 0.0, 0.0, 1.0 - light.x * light.y * light.z);
#else
    fragment = vec4(sum / total, 1.0);
#endif
}
