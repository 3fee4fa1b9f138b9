#include "color.glsl"
#include "blending.glsl"

uniform sampler2D picture;
uniform bool textured;  // otherwise a soft dot
uniform bool cutout;

in vec2 corner;
in vec2 uv;
flat in vec4 tint;

void main() {
    float softness = max(1.0 - 4.0 * dot(corner, corner), 0.0);
    vec4 color = tint * (textured ? texture(picture, uv) : vec4(1.0, 1.0, 1.0, softness * softness));
    if (cutout && color.a < 0.5) discard;
    blend(encode_srgb(color.rgb), cutout ? 1.0 : color.a);
}
