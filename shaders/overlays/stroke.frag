flat in vec3 v_shape;
flat in vec4 v_colour;
in vec2 v_offset;

out vec4 fragment;

void main() {
    float inside = v_shape.y + 0.5 - length(v_offset - vec2(clamp(v_offset.x, 0.0, v_shape.x), 0.0));
    float core = clamp(inside, 0.0, 1.0);
    float rim = 0.75 * clamp(inside + v_shape.z, 0.0, 1.0) * min(v_shape.z, 1.0);
    fragment = vec4(v_colour.rgb * core, max(core, rim)) * v_colour.a;
}
