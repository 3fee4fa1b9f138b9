// Metallic-roughness shading: the base, and the lobes that a material has switched on.

#if CLEARCOAT
#include "lobes/clearcoat.glsl"
#endif
#if SHEEN
#include "lobes/sheen.glsl"
#endif
#if IRIDESCENCE
#include "lobes/iridescence.glsl"
#endif
#if ANISOTROPY
#include "lobes/anisotropy.glsl"
#endif
#if VOLUME
#include "lobes/volume.glsl"
#endif
#if DIFFUSE_TRANSMISSION
#include "lobes/diffuse_transmission.glsl"
#endif
#if TRANSMISSION
#include "lobes/transmission.glsl"
#endif

struct Layers {
    Surface base;
    vec3 to_eye;
    float facing;
    float under_sheen;  // the share of the base's light that the sheen lets out
    float under_coat;   // and of everything else's that the coat does
    vec3 translucent;   // the colour under light from behind
    vec3 clear;         // the share of what lies behind that comes through the base
#if CLEARCOAT
    Coat coat;
#endif
#if SHEEN
    Sheen sheen;
#endif
#if ANISOTROPY
    Grain grain;
#endif
};

Layers material_layers(vec3 color, vec3 to_eye) {
    Layers layers;
    layers.base = PHYSICAL != 0 ? material_surface(color) : matt_surface(color);
    layers.to_eye = to_eye;
    layers.facing = clamp(dot(layers.base.normal, to_eye), 1e-3, 1.0);
    layers.under_sheen = layers.under_coat = 1.0;
    layers.translucent = layers.clear = vec3(0.0);
#if IRIDESCENCE
    add_film(layers.base, color, layers.facing);
#endif
#if TRANSMISSION
    float passes = M_TRANSMISSION * TRANSMISSION_TEXEL.r;
    float rim = brightest(ambient_fresnel(layers.base, layers.facing) - layers.base.head_on);
    layers.clear = layers.base.diffuse * passes * (1.0 - rim);
    layers.base.diffuse *= 1.0 - passes;
    layers.base.enters *= 1.0 - passes;
#endif
#if DIFFUSE_TRANSMISSION
    layers.translucent = take_translucency(layers.base);
#endif
#if VOLUME
    vec3 transmittance = volume_transmittance();
    layers.clear *= transmittance;
    layers.translucent *= transmittance;
#endif
#if ANISOTROPY
    layers.grain = material_grain(layers.base.normal);
#endif
#if SHEEN
    layers.sheen = material_sheen(layers.facing);
    layers.under_sheen = 1.0 - brightest(layers.sheen.color) * layers.sheen.albedo;
#endif
#if CLEARCOAT
    layers.coat = material_coat(to_eye);
    layers.under_coat = 1.0 - layers.coat.fresnel;
#endif
    return layers;
}

// Under one light, of which `unshadowed` reaches the front. Head-on reflectance stands for Fresnel's, as lights are
// seldom behind.
vec3 direct(Layers layers, vec3 to_light, float unshadowed) {
    Surface base = layers.base;
    float cosine = dot(base.normal, to_light), lit = max(cosine, 0.0);
#if ANISOTROPY
    float glint = anisotropic_ggx(layers.grain, base, layers.to_eye, to_light);
#else
    float glint = ggx(base.roughness, lit, layers.facing, dot(layers.to_eye, to_light));
#endif
    vec3 light = (base.diffuse + base.head_on * glint) * (lit * unshadowed);
#if DIFFUSE_TRANSMISSION
    light += layers.translucent * max(-cosine, 0.0);
#endif
#if TRANSMISSION
    light += layers.clear * transmitted_direct(base, layers.to_eye, layers.facing, to_light);
#endif
#if SHEEN
    light *= min(layers.under_sheen, 1.0 - brightest(layers.sheen.color) * sheen_albedo(abs(cosine), layers.sheen.roughness));
    light += sheen_direct(layers.sheen, lit, layers.facing, dot(layers.to_eye, to_light)) * unshadowed;
#endif
#if CLEARCOAT
    light = light * layers.under_coat + coat_direct(layers.coat, layers.to_eye, to_light) * unshadowed;
#endif
    return light;
}

vec3 ambient(Layers layers) {
    Surface base = layers.base;
    vec3 irradiance = environment_irradiance(in_environment(base.normal));
#if ANISOTROPY
    vec3 bent = bent_normal(layers.grain, base, layers.to_eye);
    vec3 radiance = reflection(bent, layers.to_eye, dot(bent, layers.to_eye), base.roughness);
#elif GLOSSY
    vec3 radiance = reflection(base.normal, layers.to_eye, layers.facing, base.roughness);
#else
    vec3 radiance = irradiance;
#endif
#if SHEEN
    // Rough facets mask each other (Karis's fit), and only bright ones return that light. A plain surface does without
    // this, but on dark cloth the excess would wash the sheen out.
    radiance *= mix(vec3(1.0 - 0.55 * base.roughness), vec3(1.0), base.head_on);
#endif
    vec3 light = base.diffuse * irradiance + ambient_fresnel(base, layers.facing) * radiance;
#if DIFFUSE_TRANSMISSION
    light += layers.translucent * environment_irradiance(in_environment(-base.normal));
#endif
#if SHEEN
    light = light * layers.under_sheen + layers.sheen.color * layers.sheen.albedo * irradiance;
#endif
#if CLEARCOAT
    light = light * (1.0 - layers.coat.flattened) + coat_ambient(layers.coat, layers.to_eye);
#endif
    return light * base.occlusion;
}

// The colour as the screen shows it, premultiplied by how much of an empty background it covers.
vec4 pbr(vec3 color, vec3 to_eye) {
    Layers layers = material_layers(color, to_eye);
    vec2 seen = visibility(eye_position);
    vec3 light = ambient(layers) * seen.y;
#if STUDIO
#if SHADOWED
    // The studio's brightest panel stands behind the key, so a shadow hides it too.
    light *= 1.0 - 0.5 * (1.0 - seen.x) * max(dot(layers.base.normal, TO_KEY), 0.0);
#endif
    light = STUDIO_STRENGTH * light + KEY_COLOR * direct(layers, TO_KEY, seen.x);
#endif
#if PUNCTUAL
    for (int index = 0; index < int(lamp_count); index++) {
        vec3 to_light, lamp = lamp_light(index, eye_position, to_light);
        light += lamp * direct(layers, to_light, 1.0);
    }
#endif
    light += layers.base.emissive * layers.under_coat;
#if TRANSMISSION
    vec3 clear = layers.clear * layers.under_sheen * layers.under_coat;
    vec4 beyond = refracted(layers.base, to_eye);
    // Alpha has no colour, so where the picture is empty a tint stays on the surface, lit from behind.
    float clearness = min(min(clear.r, clear.g), clear.b), empty = 1.0 - beyond.a;
    light += (clear - clearness) * empty * environment_irradiance(in_environment(-to_eye));
    vec3 shown = encode_srgb(tone_map(light * EXPOSURE) + clear * beyond.rgb);
    return vec4(shown, max(1.0 - min(clearness, 1.0) * empty, brightest(shown)));
#else
    return vec4(encode_srgb(tone_map(light * EXPOSURE)), 1.0);
#endif
}
