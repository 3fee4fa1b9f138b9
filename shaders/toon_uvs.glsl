// MToon's UV animation, which comes before a texture's own transform.
uniform float seconds;

// `mask` scales the speeds. UVs turn counter-clockwise about the middle, with V running down, and then scroll.
vec2 animated(vec2 uv, float mask) {
    float elapsed = seconds * mask, cosine = cos(UV_SPIN * elapsed), sine = sin(UV_SPIN * elapsed);
    return mat2(cosine, -sine, sine, cosine) * (uv - 0.5) + 0.5 + vec2(SCROLL_U, SCROLL_V) * elapsed;
}
