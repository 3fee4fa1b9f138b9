"""Time a vertex-animated model of 200 frames beside the same model with 2. See docs/performance.md."""

import numpy as np
from peers import FULL, TINY, median_ms

import viewer
from viewer.formats.frames import FPS, frame_channels, frame_geometry, frame_tracks

VERTICES = 2046  # about the most that Quake II allows


def model_of(frames: int) -> viewer.RenderModel:
    chance = np.random.default_rng(0)
    centres = np.repeat(chance.uniform(-1, 1, (VERTICES // 3, 3)), 3, axis=0)
    rest = centres + chance.uniform(-0.1, 0.1, (VERTICES, 3))
    positions = rest + chance.uniform(-0.005, 0.005, (frames, VERTICES, 3))
    normals = positions / np.linalg.norm(positions, axis=-1, keepdims=True)
    builder = viewer.ModelBuilder()
    primitive = viewer.Primitive(frame_geometry(positions, normals, None))
    mesh = builder.add_mesh("mesh", [primitive], frame_channels([str(frame) for frame in range(frames)]))
    builder.add_clip("all", frame_tracks(builder.add_node("node", mesh=mesh), range(frames), np.arange(frames) / FPS))
    return builder.build()


def frame_ms(model: viewer.RenderModel, size: tuple[int, int]) -> float:
    instance = viewer.ModelInstance(model)
    with viewer.Renderer(size) as renderer:

        def step(moment: float) -> None:
            instance.seek(0, 2 * moment * model.clips[0].duration)
            renderer.render(instance)

        return median_ms(step, 0.5)


def main() -> None:
    models = model_of(2), model_of(200)
    for size in (FULL, TINY):
        few, many = np.min([[frame_ms(model, size) for model in models] for _ in range(3)], axis=0)
        print(f"{size[0]}x{size[1]}: 2 frames {few:.2f} ms, 200 frames {many:.2f} ms, ratio {many / few:.2f}")


if __name__ == "__main__":
    main()
