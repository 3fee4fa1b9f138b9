// Eye space here is scaled to the scene, so that no shader meets very large or very small numbers.
layout(std140) uniform Frame {
    mat4 projection;
    float perspective;  // 1, or 0 for an orthographic view
};
