// A material's numbers and textures, for either stage. Each *_MAP is 0 without that texture, else a sum of:
#define MAPPED 1
#define SECOND_UVS 2
#define MIRROR_U 4
#define MIRROR_V 8
#define TRANSFORMED 16

// viewer/gpu/shading/material_layout.py defines these two, each M_* and each *_TEXEL.
uniform vec4 material[MATERIAL_ROWS];
MATERIAL_SAMPLERS

#if UV_ANIMATED
uniform float seconds;
float uv_seconds = 0.0;

// MToon's UVs turn counter-clockwise about the middle, with V running down, and then scroll.
vec2 animated(vec2 uv) {
    float cosine = cos(M_UV_SPIN * uv_seconds), sine = sin(M_UV_SPIN * uv_seconds);
    return mat2(cosine, -sine, sine, cosine) * (uv - 0.5) + 0.5 + vec2(M_SCROLL_U, M_SCROLL_V) * uv_seconds;
}
#endif

// `how` and `row`, where its UV transform starts, are constants, so the compiler keeps only what a part uses.
vec4 look_up(sampler2D map, int how, int row) {
    vec2 uv = (how & SECOND_UVS) != 0 ? uv1 : uv0;
#if UV_ANIMATED
    uv = animated(uv);
#endif
    if ((how & TRANSFORMED) != 0) uv = vec3(uv, 1.0) * mat2x3(material[row].xyz, material[row + 1].xyz);
    // moderngl cannot ask for mirrored wrapping.
    vec2 folded = 1.0 - abs(mod(uv, 2.0) - 1.0);
    return texture(map, mix(uv, folded, bvec2(how & MIRROR_U, how & MIRROR_V)));
}

void start_uv_animation() {
#if UV_ANIMATED
    uv_seconds = seconds * UV_ANIMATION_MASK_TEXEL.b;  // it is 0 until now, so the mask itself stands still
#endif
}
