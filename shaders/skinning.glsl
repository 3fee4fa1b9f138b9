// INFLUENCES: joints per vertex, or 0 for a part that follows its node, which is then joint 0.
// CAP, if defined: a vertex keeps so many of its weights, 4 at most, and they are scaled to make up for the others.
// LOOSE_WEIGHTS: a vertex's weights need not sum to 1.
// DUAL_QUATERNION, if defined: joints blend as dual quaternions; with DQ_WEIGHTS, only by each vertex's share.
// INSTANCED: each instance is a rigid copy, with a matrix of its own that applies before the node's.
// In a CROWD, joints end in the member's model space, and `joints[0]` takes the placed members to eye space.

// Each joint takes a vertex to eye space as `vec4(position, 1.0) * joint`; there is no w to go astray.
layout(std140) uniform Palette {
    mat3x4 joints[64];
};

#if INFLUENCES > 0
in uvec4 in_lanes0;
in vec4 in_weights0;
#endif
#if INFLUENCES > 4
in uvec4 in_lanes1;
in vec4 in_weights1;
#endif
#if INFLUENCES > 8
in uvec4 in_lanes2;
in vec4 in_weights2;
#endif
#if INFLUENCES > 12
in uvec4 in_lanes3;
in vec4 in_weights3;
#endif
#if LOOSE_WEIGHTS
uniform vec3 model_origin;  // in eye space
#endif

#ifdef CROWD
#define joint(lane) crowd_matrix(crowd_span.w + int(lane))
#else
#define joint(lane) joints[lane]
#endif

#ifdef DUAL_QUATERNION
#include "dual_quaternions.glsl"
#ifndef DQ_WEIGHTS
#define DQ_WEIGHTS 0
#endif
#if DQ_WEIGHTS
in float in_dq_weights;
#else
const float in_dq_weights = 1.0;
#endif
#endif

#if INSTANCED
uniform sampler2D copies;
uniform ivec2 copy_span;  // first matrix, and the winding to draw (0 for both)

mat3x4 copy_matrix() {
    return matrix_at(copies, copy_span.x + COPY);
}

bool copy_is_wanted() {
    return determinant(mat3(copy_matrix())) * float(copy_span.y) >= 0.0;
}
#endif

// Lanes are strongest first, so the first empty one ends the sum. Software GL skips work in a loop, never in an `if`.
void add_joints(inout mat3x4 sum, inout float total, uvec4 lanes, vec4 weights) {
    total += weights.x + weights.y + weights.z + weights.w;
    do {
        mat3x4 matrix = joint(lanes.x);
        sum += matrix * weights.x;
#ifdef DUAL_QUATERNION
        add_dual_quaternion(matrix, weights.x);
#endif
        lanes = lanes.yzwx;
        weights = vec4(weights.yzw, 0.0);
    } while (weights.x > 0.0);
}

#if INFLUENCES > 0
float weight_sum() {
    vec4 sums = in_weights0;
#if INFLUENCES > 4
    sums += in_weights1;
#endif
#if INFLUENCES > 8
    sums += in_weights2;
#endif
#if INFLUENCES > 12
    sums += in_weights3;
#endif
    return dot(sums, vec4(1.0));
}
#endif

mat3x4 blended_joints() {
#if INFLUENCES == 0
    return joint(0u);
#else
    mat3x4 sum = mat3x4(0.0);
    float total = 0.0;
#ifdef CAP
    vec4 kept = in_weights0 * vec4(lessThan(ivec4(0, 1, 2, 3), ivec4(CAP)));
    add_joints(sum, total, in_lanes0, kept * (weight_sum() / max(dot(kept, vec4(1.0)), 1e-30)));
#else
    add_joints(sum, total, in_lanes0, in_weights0);
#if INFLUENCES > 4
    add_joints(sum, total, in_lanes1, in_weights1);
#endif
#if INFLUENCES > 8
    add_joints(sum, total, in_lanes2, in_weights2);
#endif
#if INFLUENCES > 12
    add_joints(sum, total, in_lanes3, in_weights3);
#endif
#endif
#ifdef DUAL_QUATERNION
    sum += (blended_dual_quaternions() - sum) * in_dq_weights;
#endif
#if LOOSE_WEIGHTS
    // The weights scale a vertex about the model's origin, not about the eye.
    for (int axis = 0; axis < 3; axis++) sum[axis].w += (1.0 - total) * model_origin[axis];
#endif
    return sum;
#endif
}

mat3x4 skin_matrix() {
    mat3x4 skin = blended_joints();
#if INSTANCED
    skin = mat4(copy_matrix()) * skin;
#endif
#ifdef CROWD
    skin = mat4(skin) * (mat4(crowd_matrix(0)) * joints[0]);
#endif
    return skin;
}
