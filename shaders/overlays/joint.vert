// A square for each instance, facing the screen.
uniform mat4 projection;
uniform vec2 size;  // of the picture

in vec3 centre;  // in eye space
in float radius;  // pixels
in float fade;  // its share of the opacity

flat out float v_fade;
flat out float v_radius;
out vec2 v_offset;

void main() {
    v_fade = fade;
    v_radius = radius;
    v_offset = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * (radius + 1.0);
    vec4 clip = projection * vec4(centre, 1.0);
    gl_Position = vec4(clip.w > 0.0 ? clip.xy / clip.w + v_offset / size * 2.0 : vec2(2.0), 0.0, 1.0);
}
