// For each pixel: its surface's eye-space Z, and the shares of the key light and the ambient light that reach it.
// The pixels of a 4 x 4 tile each take other samples, and blur.frag averages exactly one tile, so no noise is left.
#include "frame.glsl"
#include "shadows/packing.glsl"

uniform sampler2D eye_depth;
uniform float model_size;
#if SHADOWS
uniform sampler2DShadow light_depth;
uniform mat4 to_light;  // from eye space to the shadow map's texture coordinates and depth
uniform float texel_size;
#endif

out vec2 pixel;

const float GOLDEN_ANGLE = 2.39996323;
const int SHADOW_TAPS = 6, OCCLUSION_TAPS = 14;
const float PENUMBRA = 0.0065, OCCLUSION_REACH = 0.085;  // radii, in sizes of the model or heights of the picture
const float FLAT = 0.15;  // the sine of the steepest rise that hides nothing, so that facets do not show
const float OCCLUSION_GAIN = 7.5, DARKEST = 0.15;
const int BAYER[16] = int[16](0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5);

ivec2 size;

float depth_at(ivec2 place) {
    return texelFetch(eye_depth, clamp(place, ivec2(0), size - 1), 0).x;
}

float clip_w(float z) {
    return projection[2][3] * z + projection[3][3];
}

vec3 unproject(ivec2 place, float depth) {
    vec3 point = vec3((vec2(place) + 0.5) / vec2(size), depth) * 2.0 - 1.0;
    float z = (projection[3][2] - point.z * projection[3][3]) / (point.z * projection[2][3] - projection[2][2]);
    return vec3(point.xy * clip_w(z) / vec2(projection[0][0], projection[1][1]), z);
}

// One pixel's step along the surface, from the side on which it carries on straighter.
vec3 along(ivec2 place, float depth, vec3 position, ivec2 way) {
    float ahead = depth_at(place + way), behind = depth_at(place - way);
    float bend_ahead = abs(2.0 * ahead - depth_at(place + 2 * way) - depth) + float(ahead == 1.0);
    float bend_behind = abs(2.0 * behind - depth_at(place - 2 * way) - depth) + float(behind == 1.0);
    bvec2 ends = bvec2(any(lessThan(place - way, ivec2(0))), any(greaterThanEqual(place + way, size)));
    bool forward = ends.x || (!ends.y && bend_ahead < bend_behind);
    return forward ? unproject(place + way, ahead) - position : position - unproject(place - way, behind);
}

// The next point of a sunflower spiral.
vec2 turned(vec2 way) {
    return mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE)) * way;
}

#if SHADOWS
// Percentage-closer filtering over a disc that lies on the surface, lifted clear of it: so there is no acne.
float key_share(vec3 position, vec3 normal, float radius, vec2 way, float jitter) {
    vec3 across = normalize(cross(normal, abs(normal.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
    mat3 linear = mat3(to_light);
    mat2x3 disc = mat2x3(linear * across, linear * cross(normal, across)) * radius;
    vec3 middle = (to_light * vec4(position + normal * (0.7 * radius + 1.5 * texel_size), 1.0)).xyz;
    float sum = 0.0;
    for (int tap = 0; tap < SHADOW_TAPS; tap++) {
        sum += textureLod(light_depth, middle + disc * way * sqrt((float(tap) + jitter) / float(SHADOW_TAPS)), 0.0);
        way = turned(way);
    }
    return sum / float(SHADOW_TAPS);
}
#endif

// What rises above the tangent plane hides the sky, unless it is out of reach: so there are no halos.
float ambient_share(ivec2 place, vec3 position, vec3 normal, float reach, float pixel_size, vec2 way, float jitter) {
    float hidden = 0.0;
    for (int tap = 0; tap < OCCLUSION_TAPS; tap++) {
        float out_by = (float(tap) + jitter) / float(OCCLUSION_TAPS);
        ivec2 other = place + ivec2(round(way * (1.5 + out_by * sqrt(out_by) * 0.8 * reach / pixel_size)));
        other = clamp(other, ivec2(0), size - 1);
        vec3 offset = unproject(other, depth_at(other)) - position;
        float span = length(offset) + 0.5 * pixel_size;
        hidden += max(dot(offset, normal) / span - FLAT, 0.0) * (1.0 - smoothstep(0.3 * reach, reach, span));
        way = turned(way);
    }
    return mix(DARKEST, 1.0, exp(-OCCLUSION_GAIN * hidden / float(OCCLUSION_TAPS)));
}

void main() {
    size = textureSize(eye_depth, 0);
    ivec2 place = ivec2(gl_FragCoord.xy);
    float depth = depth_at(place);
    if (depth == 1.0) discard;
    vec3 position = unproject(place, depth);
    float height = 2.0 * abs(clip_w(position.z) / projection[1][1]), pixel_size = height / float(size.y);
    vec3 right = along(place, depth, position, ivec2(1, 0)), down = along(place, depth, position, ivec2(0, 1));
    vec3 normal = normalize(cross(down / pixel_size, right / pixel_size));

    int turn = BAYER[(place.x & 3) + 4 * (place.y & 3)];
    float angle = float(turn) * (6.2831853 / 16.0), jitter = (float(turn * 7 & 15) + 0.5) / 16.0;
    vec2 way = vec2(cos(angle), sin(angle)), shares = vec2(1.0);
    float scale = min(model_size, 1.5 * height);
#if SHADOWS
    shares.x = key_share(position, normal, max(PENUMBRA * scale, 2.0 * texel_size), way, jitter);
#endif
#if OCCLUSION
    shares.y = ambient_share(place, position, normal, OCCLUSION_REACH * scale, pixel_size, way, jitter);
#endif
    pixel = vec2(position.z, pack_shares(shares));
}
