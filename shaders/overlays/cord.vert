// A line for each instance, in eye space. It keeps a link whole where its tip is finer than a pixel.
uniform mat4 projection;

in vec4 head;  // a place, and its share of the opacity
in vec4 tail;

flat out float v_fade;

void main() {
    v_fade = max(head.w, tail.w);
    gl_Position = projection * vec4(gl_VertexID == 0 ? head.xyz : tail.xyz, 1.0);
    gl_Position.z = 0.0;
}
