// KHR_materials_diffuse_transmission: some of the diffuse light leaves by the other side, as through a leaf.

// Takes that share from the surface, and returns the colour that it shows under light from behind.
vec3 take_translucency(inout Surface surface) {
    float share = M_DIFFUSE_TRANSMISSION * DIFFUSE_TRANSMISSION_TEXEL.a;
    surface.diffuse *= 1.0 - share;
    return share * surface.enters * M_DIFFUSE_TRANSMISSION_COLOR * DIFFUSE_TRANSMISSION_COLOR_TEXEL.rgb;
}
