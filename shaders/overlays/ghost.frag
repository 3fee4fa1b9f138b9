// Shades a depth map: clear where the surface faces the eye, and dense where it turns away.
uniform sampler2D depths;
uniform vec4 colour;
uniform vec2 pixel_depth;  // a step in depth as long as a pixel is wide: x + y * depth

out vec4 fragment;

float depth_at(ivec2 offset) {
    return texelFetch(depths, min(ivec2(gl_FragCoord.xy) + offset, textureSize(depths, 0) - 1), 0).r;
}

void main() {
    vec3 depth = vec3(depth_at(ivec2(0, 0)), depth_at(ivec2(1, 0)), depth_at(ivec2(0, 1)));
    float cover = dot(vec3(lessThan(depth, vec3(1.0))), vec3(1.0 / 3.0));
    vec2 slope = (depth.yz - depth.x) / max(pixel_depth.x + pixel_depth.y * depth.x, 1e-12);
    float facing = inversesqrt(1.0 + dot(slope, slope));
    fragment = vec4(colour.rgb, 1.0) * min(colour.a * mix(1.8, 0.55, facing), 1.0) * cover;
}
