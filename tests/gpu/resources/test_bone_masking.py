from pathlib import Path

import numpy as np

import viewer
from tests.support.arm import arm
from tests.support.scenes import CORNERS, FRONT, INDICES
from viewer.filming.offscreen import OffscreenScene
from viewer.scene.description import CameraDescription, LookDescription, OverlayDescription, SceneDescription, Source


def test_hidden_bones_take_their_triangles_from_one_instance_alone():
    model = arm()
    whole, cut = viewer.ModelInstance(model), viewer.ModelInstance(model)
    cut.hidden_bones = ["elbow"]
    camera = viewer.Camera((1.5, 0.5, 6), (1.5, 0.5, 0))
    with viewer.Renderer((64, 64)) as renderer:
        before, without, after = (renderer.render(one, camera)[..., 3] for one in (whole, cut, whole))
    assert before[:, 32:].any()
    assert not without[:, 32:].any()
    assert np.array_equal(without[:, :28], before[:, :28])
    assert np.array_equal(after, before)


def test_a_mesh_that_is_also_placed_without_its_skin_stays_whole_there(renderer):
    builder = viewer.ModelBuilder()
    geometry = viewer.Geometry(CORNERS / 2, joints=np.zeros((4, 1), int), weights=np.ones((4, 1)))
    mesh = builder.add_mesh("square", [viewer.Primitive(geometry, INDICES)])
    skin = builder.add_skin("skin", [builder.add_node("joint", translation=(-1, 0, 0))], [np.eye(4)])
    builder.add_node("skinned", mesh=mesh, skin=skin)
    builder.add_node("rigid", mesh=mesh, translation=(1, 0, 0))
    instance = viewer.ModelInstance(builder.build())
    instance.hidden_bones = ["joint"]
    assert renderer.render(instance, FRONT)[48, [24, 72], 3].tolist() == [0, 255]


def test_a_picture_hides_isolates_names_and_shows_axes():
    model = arm()
    with viewer.Renderer((240, 160)) as renderer:

        def draw(time=0.0, pose="clip", branches=(), isolated=False, **overlays):
            look, overlays = LookDescription(background="transparent"), OverlayDescription(**overlays)
            setting = SceneDescription(time=time, camera=CameraDescription(0, 0), look=look, overlays=overlays)
            described = setting.added(
                Source(Path("arm")), clip="0", pose=pose, branches=dict(branches), isolated=isolated
            )
            return OffscreenScene(described, lambda _: model).draw(renderer).astype(int)

        upper, lower = draw(branches={"elbow": False}), draw(branches={"elbow": True}, isolated=True)
        assert upper.any()
        assert lower.any()
        assert np.array_equal(upper + lower, draw())
        assert not np.array_equal(draw(pose="bind"), draw(pose="rest"))
        assert np.array_equal(draw(1.0, pose="rest", grid=True), draw(grid=True))
        bones, axes = draw(bones=True), draw(bone_axes=True)
        assert (axes[..., 1] - axes[..., 2]).max() > 60 > (bones[..., 1] - bones[..., 2]).max()
        assert (draw(bone_names=True)[..., 3] > bones[..., 3]).sum() > 300
