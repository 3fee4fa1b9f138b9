// An octahedron for each instance, as eight triangles. All in eye space.
uniform mat4 projection;

in vec4 head;  // a place, and its share of the opacity
in vec4 tail;
in mat3 axes;  // the head's
in float reach;  // from the link's axis to a corner of its waist

flat out float v_fade;
flat out vec3 v_normal;
noperspective out vec3 v_corner;  // barycentric

const float WAIST = 0.14;  // of the length, from the head

// A unit vector square to the link. It turns with the joint, so that a twist shows.
vec3 square_to(vec3 along) {
    // The first axis that is well off the link; the eye's own serve a joint that is squashed flat.
    for (int choice = 0; choice < 3; choice++) {
        vec3 axis = axes[choice];
        float largest = max(abs(axis.x), max(abs(axis.y), abs(axis.z)));
        vec3 across = cross(along, largest > 0.0 ? normalize(axis / largest) : mat3(1.0)[choice]);
        if (length(across) > 0.6) return normalize(across);
    }
    return normalize(cross(along, abs(along.x) < 0.8 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
}

void main() {
    v_fade = max(head.w, tail.w);
    int face = gl_VertexID / 3, corner = gl_VertexID % 3;
    vec3 along = normalize(tail.xyz - head.xyz);
    vec3 side = square_to(along) * reach, other = cross(along, side);
    vec3 first = ((face & 1) == 0 ? side : -side), second = ((face & 2) == 0 ? other : -other);
    vec3 waist = mix(head.xyz, tail.xyz, WAIST);
    vec3 tip = face < 4 ? head.xyz : tail.xyz;

    vec3 normal = normalize(cross(normalize(second - first), normalize(tip - waist - first)));
    v_normal = dot(normal, first + second) < 0.0 ? -normal : normal;
    v_corner = vec3(corner == 0, corner == 1, corner == 2);

    bool perspective = projection[3][3] == 0.0;
    bool seen = dot(v_normal, perspective ? -tip : vec3(0.0, 0.0, 1.0)) > 0.0;
    vec3 position = corner == 0 || !seen ? tip : waist + (corner == 1 ? first : second);
    gl_Position = projection * vec4(position, 1.0);
    gl_Position.z = 0.0;  // bones may reach beyond the depth range, which is fitted to the mesh
}
