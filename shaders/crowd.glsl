// CROWD is defined where each instance is a member of a crowd, with a pose and a placement of its own.

#ifdef CROWD
uniform sampler2D crowd_matrices;  // for each member: its placement, then every palette
uniform isampler2D crowd_rosters;  // the members that each draw shows
uniform ivec4 crowd_span;          // first of the roster, instances to a member, matrices to a member, first joint

int crowd_member() {
    return texelFetch(crowd_rosters, wrapped(crowd_span.x + gl_InstanceID / crowd_span.y), 0).x;
}

mat3x4 crowd_matrix(int index) {
    return matrix_at(crowd_matrices, crowd_member() * crowd_span.z + index);
}

#define COPY (gl_InstanceID % crowd_span.y)
#else
#define crowd_member() 0
#define COPY gl_InstanceID
#endif
