// An octahedron for each instance, as eight triangles. All in eye space.
uniform mat4 projection;

in vec3 head;
in vec3 tail;
in vec3 side;  // from the axis to a corner of the waist
in float fade;  // its share of the opacity

flat out float v_fade;
flat out vec3 v_normal;
noperspective out vec3 v_corner;  // barycentric

const float WAIST = 0.14;  // of the length, from the head

void main() {
    v_fade = fade;
    int face = gl_VertexID / 3, corner = gl_VertexID % 3;
    vec3 other = cross(normalize(tail - head), side);
    vec3 first = ((face & 1) == 0 ? side : -side), second = ((face & 2) == 0 ? other : -other);
    vec3 waist = mix(head, tail, WAIST);
    vec3 tip = face < 4 ? head : tail;

    vec3 normal = normalize(cross(normalize(second - first), normalize(tip - waist - first)));
    v_normal = dot(normal, first + second) < 0.0 ? -normal : normal;
    v_corner = vec3(corner == 0, corner == 1, corner == 2);

    bool perspective = projection[3][3] == 0.0;
    bool seen = dot(v_normal, perspective ? -tip : vec3(0.0, 0.0, 1.0)) > 0.0;
    vec3 position = corner == 0 || !seen ? tip : waist + (corner == 1 ? first : second);
    gl_Position = projection * vec4(position, 1.0);
    gl_Position.z = 0.0;  // bones may reach beyond the depth range, which is fitted to the mesh
}
