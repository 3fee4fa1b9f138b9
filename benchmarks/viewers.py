"""The viewers under comparison, each opened headless on one file. Each imports only its own library."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

FOV = 45.0  # vertical, in degrees
STAGGER = 0.3  # seconds between the first and the last member of a crowd

Point = tuple[float, float, float]


class View(NamedTuple):
    """A sphere round the model, seen from +Z."""

    x: float
    y: float
    z: float
    radius: float

    @property
    def target(self) -> Point:
        return self.x, self.y, self.z

    @property
    def eye(self) -> Point:
        return self.x, self.y, self.z + 2.6 * self.radius


class Viewer(Protocol):
    bottom_row_first: bool

    def __init__(self, path: str, size: tuple[int, int], view: View) -> None: ...

    def frame(self, time: float) -> Any:
        """Seek the first clip, draw, and return the pixels as a buffer."""


class Rigscope:
    bottom_row_first = False

    def __init__(self, path: str, size: tuple[int, int], view: View) -> None:
        import viewer

        self.model = viewer.load(path)
        self.instance = viewer.ModelInstance(self.model)
        self.renderer = viewer.Renderer(size=size, samples=1)
        self.camera = viewer.Camera(position=view.eye, target=view.target, fov=FOV)

    def frame(self, time: float) -> Any:
        if self.model.clips:
            self.instance.seek(0, time)
        return self.renderer.render(self.instance, self.camera)

    @staticmethod
    def crowd(path: str, count: int) -> Callable[[float], None]:
        import numpy as np

        import viewer

        crowd, leads = viewer.Crowd(viewer.load(path), count), STAGGER * np.arange(count) / count

        def pose(time: float) -> None:
            crowd.seek(0, time + leads)
            crowd.palettes()

        return pose


class F3D:
    bottom_row_first = True

    def __init__(self, path: str, size: tuple[int, int], view: View) -> None:
        import f3d

        self.engine = f3d.Engine.create_egl()
        self.engine.window.size = size
        self.engine.scene.add(path)
        self.animation = self.engine.scene.animation
        camera = self.engine.window.camera
        camera.position, camera.focal_point, camera.view_angle = view.eye, view.target, FOV

    def frame(self, time: float) -> Any:
        if self.animation.count():
            self.animation.load_time(time)
        return self.engine.window.render_to_image().content


class Panda3D:
    bottom_row_first = True

    def __init__(self, path: str, size: tuple[int, int], view: View) -> None:
        self.base = self.start(f"window-type offscreen\nwin-size {size[0]} {size[1]}")
        import simplepbr
        from panda3d.core import DirectionalLight, GraphicsOutput, Texture

        simplepbr.init(msaa_samples=0, enable_shadows=False, use_normal_maps=True, use_330=True)
        model = self.base.loader.load_model(path, noCache=True)
        self.actor = self.actor_of(model)
        (self.actor or model).reparent_to(self.base.render)
        self.base.render.set_light(self.base.cam.attach_new_node(DirectionalLight("key")))
        self.base.camLens.set_min_fov(FOV)
        self.base.camLens.set_near_far(view.radius / 100, view.radius * 100)
        x, y, z = view.eye
        self.base.cam.set_pos(x, -z, y)
        self.base.cam.look_at(view.x, -view.z, view.y)
        self.picture = Texture()
        self.base.win.add_render_texture(self.picture, GraphicsOutput.RTM_copy_ram)

    @staticmethod
    def start(settings: str) -> Any:
        from direct.showbase.ShowBase import ShowBase
        from panda3d.core import load_prc_file_data

        load_prc_file_data(
            "",
            "load-display p3headlessgl\naudio-library-name null\nsync-video 0\n"
            "gl-version 3 3\nmodel-cache-dir\ninterpolate-frames 1\n" + settings,
        )
        return ShowBase()

    @staticmethod
    def actor_of(model: Any) -> Any:
        from direct.actor.Actor import Actor

        if model.find("**/+AnimBundleNode").is_empty():
            return None
        actor = Actor(model)
        actor.set_python_tag("control", actor.get_anim_control(actor.get_anim_names()[0]))
        return actor

    def frame(self, time: float) -> Any:
        if self.actor:
            control = self.actor.get_python_tag("control")
            control.pose(time * control.get_frame_rate())
        self.base.task_mgr.step()
        return bytes(self.picture.get_ram_image_as("RGB"))

    @classmethod
    def crowd(cls, path: str, count: int) -> Callable[[float], None]:
        model = cls.start("window-type none").loader.load_model(path, noCache=True)
        actors = [cls.actor_of(model) for _ in range(count)]
        controls = [actor.get_python_tag("control") for actor in actors]
        members = [(control, control.get_part(), STAGGER * index / count) for index, control in enumerate(controls)]
        rate = controls[0].get_frame_rate()

        def pose(time: float) -> None:
            for control, skeleton, lead in members:
                control.pose((time + lead) * rate)
                skeleton.force_update()

        return pose


class Pygfx:
    bottom_row_first = False

    def __init__(self, path: str, size: tuple[int, int], view: View) -> None:
        import pygfx as gfx
        from rendercanvas.offscreen import RenderCanvas

        self.canvas = RenderCanvas(size=size)
        renderer = gfx.WgpuRenderer(self.canvas, pixel_ratio=1, ppaa="none")
        document = gfx.load_gltf(path, quiet=True)
        camera = gfx.PerspectiveCamera(FOV)
        camera.local.position = view.eye
        camera.show_pos(view.target)
        scene = gfx.Scene().add(document.scene, gfx.AmbientLight(), camera)
        camera.add(gfx.DirectionalLight())
        self.mixer = gfx.AnimationMixer()
        if document.animations:
            self.mixer.clip_action(document.animations[0]).play()
        self.canvas.request_draw(lambda: renderer.render(scene, camera))

    def frame(self, time: float) -> Any:
        self.mixer.set_time(time)
        return self.canvas.draw()


VIEWERS: dict[str, type[Viewer]] = {"rigscope": Rigscope, "f3d": F3D, "panda3d": Panda3D, "pygfx": Pygfx}
CROWDS = {"rigscope": Rigscope.crowd, "panda3d": Panda3D.crowd}  # each gives a function that poses every member
