// NORMALS, TANGENTS, UV0, UV1 and COLORS say which vertex streams the draw uses.

// A layer that lies flat on another may be drawn by another program. A driver owes them equal depths only if asked.
invariant gl_Position;

#include "frame.glsl"
#include "data.glsl"
#include "crowd.glsl"
#include "morphing.glsl"
#include "swaying.glsl"
#include "mapping.glsl"
#include "skinning.glsl"
#include "batching.glsl"

#ifdef COMBINED
#define STREAM
#else
#define STREAM in
#endif

STREAM vec3 in_positions;
out vec3 eye_position;
#if NORMALS
STREAM vec3 in_normals;
out vec3 eye_normal;
#else
const vec3 in_normals = vec3(0.0);
#endif
#if TANGENTS
STREAM vec4 in_tangents;
out vec4 eye_tangent;
#else
const vec4 in_tangents = vec4(0.0);
#endif
#if UV0
STREAM vec2 in_uv0;
out vec2 uv0;
#else
const vec2 in_uv0 = vec2(0.0);
#endif
#if UV1
STREAM vec2 in_uv1;
out vec2 uv1;
#endif
#if COLORS
STREAM vec4 in_colors;
out vec4 vertex_color;
#endif

#ifdef COMBINED
#include "combining.glsl"
#endif

vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-36));
}

#if OUTLINE
#include "toon_outline.glsl"
#endif

void main() {
#ifdef COMBINED
    mat3x4 placement = look_up_vertex();
#endif
    vec3 position = in_positions;
    vec3 normal = in_normals;
    vec3 tangent = in_tangents.xyz;
    vec2 uv = in_uv0;
    morph(position, normal, tangent, uv);
    sway(position);
    map_vertex();

#ifdef BATCHED
    mat3x4 skin = look_up_piece();
#else
    mat3x4 skin = skin_matrix();
#endif
#ifdef COMBINED
    skin = mat4(placement) * skin;
#endif
    eye_position = vec4(position, 1.0) * skin;
    gl_Position = projection * vec4(eye_position, 1.0);

#if NORMALS
    // Cofactors keep a normal upright under uneven scale, and need no inverse.
    mat3 linear = mat3(skin);
    mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    float mirror = dot(linear[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    eye_normal = unit(normal * cofactors) * mirror;
#endif
#if TANGENTS
    eye_tangent = vec4(unit(tangent * linear), in_tangents.w * mirror);
#endif
#if UV0
    uv0 = uv;
#endif
#if UV1
    uv1 = in_uv1;
#endif
#if COLORS
    vertex_color = in_colors;
#endif
#if OUTLINE
    gl_Position = outline_position(eye_position, eye_normal);
#endif
#if INSTANCED
    if (!copy_is_wanted()) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#endif
}
