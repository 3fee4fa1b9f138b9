// A studio that travels with the camera, so every direction here is in eye space.

struct Surface {
    vec3 color;
    vec3 normal;
    float metallic;
    float roughness;
    float occlusion;
};

const vec3 KEY_DIRECTION = normalize(vec3(-0.50, 0.62, 0.60));
const vec3 KEY_COLOR = vec3(1.00, 0.96, 0.90) * 0.82;
const vec3 FILL_DIRECTION = normalize(vec3(0.85, 0.05, 0.35));
const vec3 FILL_COLOR = vec3(0.80, 0.88, 1.00) * 0.20;
const vec3 SKY = vec3(0.33, 0.35, 0.39);
const vec3 GROUND = vec3(0.15, 0.14, 0.13);

// The room as a mirror of this roughness sees it: sky over ground, and a soft box round each light.
vec3 room(vec3 direction, float roughness) {
    float height = clamp(0.5 + direction.y / (0.25 + 1.75 * roughness), 0.0, 1.0);
    vec2 boxes = max(vec2(dot(direction, KEY_DIRECTION), dot(direction, FILL_DIRECTION)), 0.0);
    boxes *= boxes;
    boxes = mix(2.0 * boxes * boxes, boxes, roughness);
    return mix(GROUND, 1.5 * SKY, height) + 0.45 * boxes.x * KEY_COLOR + 2.0 * boxes.y * FILL_COLOR;
}

// GGX with Hammon's visibility, times pi: a light's colour is what it makes of a white matt face.
float highlight(vec3 normal, vec3 to_eye, float facing, float lit, float roughness) {
    float alpha = max(roughness * roughness, 0.02);
    float aligned = (lit + facing) * (lit + facing) / max(2.0 + 2.0 * dot(to_eye, KEY_DIRECTION), 1e-4);
    float spread = min(aligned, 1.0) * (alpha * alpha - 1.0) + 1.0;
    return 0.5 * alpha * alpha / (spread * spread * mix(2.0 * lit * facing, lit + facing, alpha) + 1e-9);
}

vec3 shade(Surface surface, vec3 to_eye) {
    vec3 normal = surface.normal;
    float facing = clamp(dot(normal, to_eye), 1e-3, 1.0);
    float key = max(dot(normal, KEY_DIRECTION), 0.0);
    float fill = max(dot(normal, FILL_DIRECTION), 0.0);

    vec3 ambient = mix(GROUND, SKY, 0.5 + 0.5 * normal.y) + FILL_COLOR * fill;
    vec3 diffuse = surface.color * (1.0 - surface.metallic) * (KEY_COLOR * key + ambient * surface.occlusion);

    vec3 head_on = mix(vec3(0.04), surface.color, surface.metallic);
    float grazing = (1.0 - facing) * (1.0 - facing);
    vec3 fresnel = head_on + max(1.0 - surface.roughness - head_on, 0.0) * 0.6 * grazing * grazing;
    vec3 mirrored = room(2.0 * facing * normal - to_eye, surface.roughness) * surface.occlusion;
    float glint = key * highlight(normal, to_eye, facing, key, surface.roughness);
    return diffuse + fresnel * mirrored + head_on * KEY_COLOR * glint;
}
