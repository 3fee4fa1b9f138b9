// Two shares from 0 to 1, at 10 bits each, in one float.

float pack_shares(vec2 shares) {
    return dot(round(clamp(shares, 0.0, 1.0) * 1023.0), vec2(1024.0, 1.0));
}

vec2 unpack_shares(float both) {
    float first = floor(both / 1024.0);
    return vec2(first, both - 1024.0 * first) / 1023.0;
}
