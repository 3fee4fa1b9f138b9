// A pixel of a texture, or the mean of its SAMPLES.

#if SAMPLES
uniform sampler2DMS source;
#else
uniform sampler2D source;
#endif

out vec4 fragment;

void main() {
    const int COUNT = max(SAMPLES, 1);
    vec4 sum = vec4(0.0);
    for (int index = 0; index < COUNT; index++) sum += texelFetch(source, ivec2(gl_FragCoord.xy), index);
    fragment = sum / float(COUNT);
}
