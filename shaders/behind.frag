// Decodes the picture from sRGB, so that its mipmaps average light.
uniform sampler2D picture;
out vec4 pixel;

void main() {
    vec4 texel = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    vec3 curve = pow((texel.rgb + 0.055) / 1.055, vec3(2.4));
    pixel = vec4(mix(curve, texel.rgb / 12.92, lessThan(texel.rgb, vec3(0.04045))), texel.a);
}
