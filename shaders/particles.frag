#include "color.glsl"

uniform sampler2D picture;
uniform bool textured;  // otherwise a soft dot
uniform bool cutout;
uniform bool glows;

in vec2 corner;
in vec2 uv;
flat in vec4 tint;
out vec4 pixel;

void main() {
    float softness = max(1.0 - 4.0 * dot(corner, corner), 0.0);
    vec4 color = tint * (textured ? texture(picture, uv) : vec4(1.0, 1.0, 1.0, softness * softness));
    pixel = vec4(encode_srgb(color.rgb), 1.0) * (cutout ? step(0.5, color.a) : color.a);
    if (glows) pixel.a = brightest(pixel.rgb);
}
