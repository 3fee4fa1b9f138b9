// An environment, the studio's key light and the model's own lamps. Every direction is in eye space, and a light's
// colour is what it makes of a white matt face.
#include "environment.glsl"
#include "visibility.glsl"

const float PI = 3.14159265;
const float LEAST_ALPHA = 0.02;  // a light has no size, so a smoother surface would show no glint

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
    float enters;  // the share of light that is neither mirrored nor absorbed by metal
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

// GGX with Hammon's visibility, times pi. The cosines are from the normal to the light and to the eye, and between those.
float ggx(float roughness, float lit, float facing, float between) {
    float alpha = max(roughness * roughness, LEAST_ALPHA), sum = lit + facing;
    // The half vector is not normalised, which saves a division: `span` is the square of its length.
    float span = max(2.0 + 2.0 * between, 1e-4);
    float spread = min(sum * sum, span) * (alpha * alpha - 1.0) + span;
    float masking = 2.0 * (1.0 - alpha) * facing * lit + alpha * sum;
    return 0.5 * alpha * alpha * span * span / (spread * spread * masking + 1e-9 * span * span);
}

float schlick_weight(float cosine) {
    float away = 1.0 - cosine;
    return away * away * away * away * away;
}

// Schlick's Fresnel, which roughness flattens.
vec3 ambient_fresnel(Surface surface, float facing) {
    return surface.head_on + max(surface.grazing * (1.0 - surface.roughness) - surface.head_on, 0.0) * schlick_weight(facing);
}

// What a mirror of this roughness shows of the environment.
vec3 reflection(vec3 normal, vec3 to_eye, float facing, float roughness) {
    vec3 mirrored = mix(2.0 * facing * normal - to_eye, normal, roughness * roughness);
    return environment_radiance(in_environment(mirrored), roughness);
}

// The colour of one of the model's lamps at a position, and the direction to it.
vec3 lamp_light(int index, vec3 position, out vec3 to_light) {
    Lamp lamp = lamps[index];
    vec3 offset = lamp.place.xyz - position * lamp.place.w;
    float square = max(dot(offset, offset), 1e-12), reach = square * lamp.back.w;
    to_light = offset * inversesqrt(square);
    float beam = clamp(dot(to_light, lamp.back.xyz) * lamp.cone.x + lamp.cone.y, 0.0, 1.0);
    return lamp.color.rgb * (beam * beam * max(1.0 - reach * reach, 0.0) / (square + lamp.cone.z));
}
