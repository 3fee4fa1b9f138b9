// The window's kept pixels, turned over: they have their top row first, and a window its bottom row.
uniform sampler2D kept;

out vec4 fragment;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    fragment = texelFetch(kept, ivec2(pixel.x, textureSize(kept, 0).y - 1 - pixel.y), 0);
}
