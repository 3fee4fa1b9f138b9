uniform sampler2D lettering;  // as large as the picture, with straight alpha

out vec4 fragment;

void main() {
    vec4 texel = texelFetch(lettering, ivec2(gl_FragCoord.xy), 0);
    fragment = vec4(texel.rgb * texel.a, texel.a);
}
