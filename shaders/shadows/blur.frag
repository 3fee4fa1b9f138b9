// A bilateral blur of mask.frag's output: the mean of one 4 x 4 tile, centred on the pixel, over its own surface.
#include "frame.glsl"
#include "shadows/packing.glsl"

uniform sampler2D noisy;

out vec2 pixel;

vec2 at(int x, int y) {
    return texelFetch(noisy, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(noisy, 0) - 1), 0).xy;
}

float gentler(float one, float other) {
    return abs(one) < abs(other) ? one : other;
}

void main() {
    float z = at(0, 0).x;
    if (z < -1e19) discard;  // the background
    float height = 2.0 * abs((projection[2][3] * z + projection[3][3]) / projection[1][1]);
    vec2 slope = vec2(gentler(at(1, 0).x - z, z - at(-1, 0).x), gentler(at(0, 1).x - z, z - at(0, -1).x));
    slope = clamp(slope, -0.02 * height, 0.02 * height);
    float tolerance = 5.0 * height / float(textureSize(noisy, 0).y) + length(slope);
    vec3 sum = vec3(0.0);
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            vec2 texel = at(x, y);
            float weight = (abs(x) == 2 ? 0.5 : 1.0) * (abs(y) == 2 ? 0.5 : 1.0);
            weight *= clamp(2.0 - abs(texel.x - z - dot(slope, vec2(x, y))) / tolerance, 0.0, 1.0);
            sum += vec3(unpack_shares(texel.y), 1.0) * weight;
        }
    }
    pixel = vec2(z, pack_shares(sum.xy / sum.z));
}
