// BATCHED is defined where a draw is a run of a static batch's pieces. See static_batching.py.

#ifdef BATCHED
uniform sampler2D pieces;  // six texels to a piece: its matrix, then its material's own values
uniform int first_piece;
in uvec4 in_lanes0;  // the bytes of the piece's number

flat out vec4 piece_color;
flat out vec3 piece_emissive;
flat out vec2 piece_finish;

// Hands its values on to the fragment stage, and returns its matrix.
mat3x4 look_up_piece() {
    int piece = first_piece + int(in_lanes0.x | in_lanes0.y << 8 | in_lanes0.z << 16);
    mat3x4 values = matrix_at(pieces, 2 * piece + 1);
    piece_color = values[0];
    piece_emissive = values[1].rgb;
    piece_finish = values[2].xy;
    return matrix_at(pieces, 2 * piece);
}
#endif
