// KHR_materials_volume: the depth of the body under the surface, and what it absorbs.

uniform vec2 volume_scale;  // the length in eye space of the mesh's unit, and of the model's

// In eye space.
float volume_depth() {
    return M_THICKNESS * THICKNESS_TEXEL.g * volume_scale.x;
}

// Beer and Lambert's law.
vec3 volume_transmittance() {
    if (M_ATTENUATION_DISTANCE <= 0.0) return vec3(1.0);
    float distances = volume_depth() / (M_ATTENUATION_DISTANCE * volume_scale.y);
    return pow(clamp(M_ATTENUATION_COLOR, 1e-20, 1.0), vec3(distances));
}
