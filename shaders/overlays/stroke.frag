flat in vec2 v_shape;
flat in vec4 v_colour;
in vec2 v_offset;

out vec4 fragment;

void main() {
    float inside = v_shape.y + 0.5 - length(v_offset - vec2(clamp(v_offset.x, 0.0, v_shape.x), 0.0));
    fragment = vec4(v_colour.rgb, 1.0) * v_colour.a * clamp(inside, 0.0, 1.0);
}
