// Up to half a level either way. A slow gradient's steps would otherwise show as bands.
float dither() {
    return (fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715)))) - 0.5) * (0.98 / 255.0);
}
