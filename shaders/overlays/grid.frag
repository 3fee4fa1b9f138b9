uniform float radius;     // of the ground shown, in the finest cells
uniform vec2 phase;       // where its middle lies within a hundred of them
uniform vec2 origin;      // the model's origin, in cells from the middle
uniform vec2 strengths;   // of every line and of every tenth
uniform float thickness;  // pixels

in vec2 v_place;

out vec4 fragment;

const vec3 LINE = vec3(0.56, 0.59, 0.64);  // between the backgrounds, so that it shows on dark and on light
const vec3 X_AXIS = vec3(0.94, 0.41, 0.42);
const vec3 Z_AXIS = vec3(0.35, 0.66, 1.0);
const float STRONGEST = 0.26;
const float AXIS_STRENGTH = 0.38;

vec2 coverage(vec2 away, vec2 pixel) {
    return clamp(0.5 * thickness + 0.5 - abs(away) / pixel, 0.0, 1.0);
}

// Lines at whole numbers, which fade before they crowd into moire.
float lines(vec2 cells, vec2 pixel) {
    vec2 room = clamp(1.3 - 5.0 * thickness * pixel, 0.0, 1.0);
    vec2 shown = coverage(fract(cells + 0.5) - 0.5, pixel) * room;
    return max(shown.x, shown.y);
}

void main() {
    vec2 place = v_place * radius;
    vec2 across = dFdx(place), down = dFdy(place);
    vec2 pixel = sqrt(across * across + down * down) + 1e-9;
    vec2 cells = place + phase;
    float line = max(strengths.x * lines(cells, pixel), strengths.y * lines(cells * 0.1, pixel * 0.1));
    line = STRONGEST * max(line, lines(cells * 0.01, pixel * 0.01));

    vec2 axes = AXIS_STRENGTH * coverage(place - origin, pixel);
    vec4 colour = vec4(LINE, 1.0) * line;
    colour = colour * (1.0 - axes.y) + vec4(X_AXIS, 1.0) * axes.y;
    colour = colour * (1.0 - axes.x) + vec4(Z_AXIS, 1.0) * axes.x;
    float nearness = max(1.0 - length(v_place), 0.0);
    fragment = colour * nearness * nearness * (3.0 - 2.0 * nearness);
}
