// A data texture is one long row, wrapped every DATA_ROW texels.
ivec2 wrapped(int texel) {
    return ivec2(uint(texel) % uint(DATA_ROW), uint(texel) / uint(DATA_ROW));
}
