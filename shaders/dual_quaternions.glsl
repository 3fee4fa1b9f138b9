// Dual-quaternion skinning with scale, as `maths/dual_quaternions.py` does it.
// Joints are split here, so that palettes and crowds hold the same matrices for either method.

struct DualBlend {
    vec4 pivot;  // the strongest joint's rotation
    vec4 real;
    vec4 dual;
    mat3 stretch;
    float weight;
    mat3x4 flat_joints;  // those scaled to nothing have no rotation, and are blended linearly
};

DualBlend dual_blend = DualBlend(vec4(0.0), vec4(0.0), vec4(0.0), mat3(0.0), 0.0, mat3x4(0.0));

float squared_norm(mat3 m) {
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]);
}

// Polar decomposition by Newton's iteration. `m` has a positive determinant; with even scale one round is enough.
mat3 nearest_rotation(mat3 m) {
    for (int turn = 0; turn < 12; turn++) {
        mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
        m *= inversesqrt(squared_norm(m) / 3.0);
        cofactors *= inversesqrt(squared_norm(cofactors) / 3.0);
        float gap = squared_norm(m - cofactors);
        m = (m + cofactors) * 0.5;
        if (gap < 1e-7) break;
    }
    return m;
}

// Rotations apply as `vector * m`. Each candidate is 4 q[i] q, and the one with the largest q[i] is the most exact.
vec4 quaternion_of(mat3 m) {
    vec4 x = vec4(1.0 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]);
    vec4 y = vec4(x.y, 1.0 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]);
    vec4 z = vec4(x.z, y.z, 1.0 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]);
    vec4 w = vec4(x.w, y.w, z.w, 1.0 + m[0][0] + m[1][1] + m[2][2]);
    return normalize(max(x.x, y.y) > max(z.z, w.w) ? (x.x > y.y ? x : y) : (z.z > w.w ? z : w));
}

vec3 rotated(vec4 q, vec3 vector) {
    return vector + 2.0 * cross(q.xyz, cross(q.xyz, vector) + q.w * vector);
}

void add_dual_quaternion(mat3x4 matrix, float weight) {
    mat3 linear = mat3(matrix);
    mat3 shape = linear * inversesqrt(max(squared_norm(linear), 1e-36));
    float volume = determinant(shape);
    if (abs(volume) <= 1e-6) {
        dual_blend.flat_joints += matrix * weight;
        return;
    }
    mat3 rotation = nearest_rotation(shape * sign(volume));
    vec4 q = quaternion_of(rotation);
    if (dual_blend.weight == 0.0) dual_blend.pivot = q;
    q *= dot(q, dual_blend.pivot) < 0.0 ? -weight : weight;  // the shorter arc
    vec3 shift = vec3(matrix[0].w, matrix[1].w, matrix[2].w);
    dual_blend.real += q;
    dual_blend.dual += 0.5 * vec4(q.w * shift + cross(shift, q.xyz), -dot(shift, q.xyz));
    dual_blend.stretch += linear * transpose(rotation) * weight;
    dual_blend.weight += weight;
}

mat3x4 blended_dual_quaternions() {
    float scale = inversesqrt(max(dot(dual_blend.real, dual_blend.real), 1e-36));
    vec4 q = dual_blend.real * scale;
    vec4 d = dual_blend.dual * scale;
    vec3 shift = 2.0 * dual_blend.weight * (q.w * d.xyz - d.w * q.xyz + cross(q.xyz, d.xyz));
    mat3 rows = transpose(dual_blend.stretch);
    mat4x3 moved = mat4x3(rotated(q, rows[0]), rotated(q, rows[1]), rotated(q, rows[2]), shift);
    return transpose(moved) + dual_blend.flat_joints;
}
