// INFLUENCES: joints per vertex, or 0 for a part that follows its node, which is then joint 0.
// LOOSE_WEIGHTS: a vertex's weights need not sum to 1.
// INSTANCED: each instance is a member with a palette of its own, and joint 0 takes them all to eye space.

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

#if INSTANCED
uniform sampler2D members;
uniform ivec3 member_span;  // first matrix, matrices to a member, and the winding to draw (0 for both)

mat3x4 joint(uint lane) {
    int texel = 3 * (member_span.x + gl_InstanceID * member_span.y + int(lane));
    return mat3x4(
        texelFetch(members, wrapped(texel), 0),
        texelFetch(members, wrapped(texel + 1), 0),
        texelFetch(members, wrapped(texel + 2), 0)
    );
}

bool member_is_wanted() {
    return determinant(mat3(joint(0u))) * float(member_span.z) >= 0.0;
}
#else
#define joint(lane) joints[lane]
#endif

// Lanes are strongest first, so the first empty one ends the sum. Software GL skips work in a loop, never in an `if`.
void add_joints(inout mat3x4 sum, inout float total, uvec4 lanes, vec4 weights) {
    total += weights.x + weights.y + weights.z + weights.w;
    do {
        sum += joint(lanes.x) * weights.x;
        lanes = lanes.yzwx;
        weights = vec4(weights.yzw, 0.0);
    } while (weights.x > 0.0);
}

mat3x4 blended_joints() {
#if INFLUENCES == 0
    return joint(0u);
#else
    mat3x4 sum = mat3x4(0.0);
    float total = 0.0;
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
#if LOOSE_WEIGHTS
    // The weights scale a vertex about the model's origin, not about the eye.
    for (int axis = 0; axis < 3; axis++) sum[axis].w += (1.0 - total) * model_origin[axis];
#endif
    return sum;
#endif
}

mat3x4 skin_matrix() {
#if INSTANCED
    return mat4(blended_joints()) * joints[0];
#else
    return blended_joints();
#endif
}
