uniform sampler2D lettering;  // as large as the rectangle, with straight alpha

in vec2 v_texel;

out vec4 fragment;

void main() {
    vec4 texel = texelFetch(lettering, ivec2(v_texel), 0);
    fragment = vec4(texel.rgb * texel.a, texel.a);
}
