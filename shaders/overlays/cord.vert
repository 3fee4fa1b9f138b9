// A line for each instance, in eye space. It keeps a link whole where its tip is finer than a pixel.
uniform mat4 projection;

in vec3 head;
in vec3 tail;
in float fade;  // its share of the opacity

flat out float v_fade;

void main() {
    v_fade = fade;
    gl_Position = projection * vec4(gl_VertexID == 0 ? head : tail, 1.0);
    gl_Position.z = 0.0;
}
