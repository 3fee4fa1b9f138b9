// An environment, the studio's key light and the model's own lamps. Every direction is in eye space, and a light's
// colour is what it makes of a white matt face.
#include "environment.glsl"

struct Lamp {
    vec4 place;  // a position with w = 1, or the direction to the light with w = 0
    vec4 back;   // against its beam; w is 1 over the square of its range
    vec4 color;
    vec4 cone;   // x and y scale and offset the cosine from its axis; z is the square of its core
};

layout(std140) uniform Lighting {
    mat3 eye_to_environment;
    mat3 eye_to_model;
    vec3 key_direction;
    float exposure;
    float lamp_count;
    Lamp lamps[32];
};

#if PLAIN_STUDIO  // neither turned nor brightened, so there is nothing to read
#define TO_KEY KEY_DIRECTION
#define EXPOSURE 1.0
#else
#define TO_KEY key_direction
#define EXPOSURE exposure
#endif

struct Surface {
    vec3 diffuse;
    vec3 head_on;  // reflectance
    float grazing;
    float roughness;
    vec3 normal;
    float occlusion;
    vec3 emissive;
    float clearness;
};

vec3 in_environment(vec3 direction) {
#if PLAIN_STUDIO
    return direction;
#elif STUDIO
    // It travels with the camera, so it only ever turns about Y.
    float cosine = eye_to_environment[0].x, sine = eye_to_environment[0].z;
    return vec3(cosine * direction.x - sine * direction.z, direction.y, sine * direction.x + cosine * direction.z);
#else
    return eye_to_environment * direction;
#endif
}

// Lambert, and GGX with Hammon's visibility. Head-on reflectance stands for Fresnel's, as lights are seldom behind.
vec3 direct(Surface surface, vec3 to_eye, float facing, vec3 to_light) {
    float lit = max(dot(surface.normal, to_light), 0.0);
    float alpha = max(surface.roughness * surface.roughness, 0.02);
    float aligned = (lit + facing) * (lit + facing) / max(2.0 + 2.0 * dot(to_eye, to_light), 1e-4);
    float spread = min(aligned, 1.0) * (alpha * alpha - 1.0) + 1.0;
    float glint = 0.5 * alpha * alpha / (spread * spread * mix(2.0 * lit * facing, lit + facing, alpha) + 1e-9);
    return (surface.diffuse + surface.head_on * glint) * lit;
}

vec3 ambient(Surface surface, vec3 to_eye, float facing) {
    vec3 irradiance = environment_irradiance(in_environment(surface.normal));
#if GLOSSY
    vec3 mirrored = 2.0 * facing * surface.normal - to_eye;
    mirrored = mix(mirrored, surface.normal, surface.roughness * surface.roughness);
    vec3 radiance = environment_radiance(in_environment(mirrored), surface.roughness);
#else
    vec3 radiance = irradiance;
#endif
    // Schlick's Fresnel, which roughness flattens.
    float away = 1.0 - facing, rim = away * away * away * away * away;
    vec3 fresnel = surface.head_on + max(surface.grazing * (1.0 - surface.roughness) - surface.head_on, 0.0) * rim;
    return (surface.diffuse * irradiance + fresnel * radiance) * surface.occlusion;
}

vec3 shade(Surface surface, vec3 position, vec3 to_eye) {
    float facing = clamp(dot(surface.normal, to_eye), 1e-3, 1.0);
    vec3 light = ambient(surface, to_eye, facing);
#if STUDIO
    light = STUDIO_STRENGTH * light + KEY_COLOR * direct(surface, to_eye, facing, TO_KEY);
#endif
#if PUNCTUAL
    for (int index = 0; index < int(lamp_count); index++) {
        Lamp lamp = lamps[index];
        vec3 offset = lamp.place.xyz - position * lamp.place.w;
        float square = max(dot(offset, offset), 1e-12), reach = square * lamp.back.w;
        vec3 to_light = offset * inversesqrt(square);
        float beam = clamp(dot(to_light, lamp.back.xyz) * lamp.cone.x + lamp.cone.y, 0.0, 1.0);
        float share = beam * beam * max(1.0 - reach * reach, 0.0) / (square + lamp.cone.z);
        light += lamp.color.rgb * share * direct(surface, to_eye, facing, to_light);
    }
#endif
    return light;
}
