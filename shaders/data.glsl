// A data texture is one long row, wrapped every DATA_ROW texels.
ivec2 wrapped(int texel) {
    return ivec2(uint(texel) % uint(DATA_ROW), uint(texel) / uint(DATA_ROW));
}

// Three texels to a matrix.
mat3x4 matrix_at(sampler2D matrices, int index) {
    return mat3x4(
        texelFetch(matrices, wrapped(3 * index), 0),
        texelFetch(matrices, wrapped(3 * index + 1), 0),
        texelFetch(matrices, wrapped(3 * index + 2), 0)
    );
}
