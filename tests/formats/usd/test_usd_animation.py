"""Transforms, visibility, skins and blend shapes, against formulas."""

import numpy as np
import pytest

import viewer
from viewer.animation.deform import posed_triangles
from viewer.animation.evaluation import pose_at

pytest.importorskip("pxr")

TRIANGLE = """int[] faceVertexCounts = [3]
int[] faceVertexIndices = [0, 1, 2]
point3f[] points = [(1, 0, 0), (2, 0, 0), (1, 1, 0)]"""
POINTS = np.array([(1, 0, 0), (2, 0, 0), (1, 1, 0)], float)


def load(tmp_path, body):
    path = tmp_path / "stage.usda"
    path.write_text(f"#usda 1.0\n(\nstartTimeCode = 10\nendTimeCode = 30\ntimeCodesPerSecond = 10\n)\n{body}\n")
    return viewer.load(path)


def corners(model, time):
    return posed_triangles(model, pose_at(model, model.clips[0], np.array(time))).reshape(-1, 3)


def turned(points, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)])


def shifted(x):
    return f"((1,0,0,0), (0,1,0,0), (0,0,1,0), ({x},0,0,1))"


def test_two_whole_turns_about_a_pivot_under_a_reset_stack(tmp_path):
    body = f"""def Xform "Far" {{
        double3 xformOp:translate = (50, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Mesh "M" {{ {TRIANGLE}
            double3 xformOp:translate:p = (3, 0, 0)
            float xformOp:rotateZ.timeSamples = {{10: 0, 30: 720}}
            uniform token[] xformOpOrder = [
                "!resetXformStack!", "xformOp:translate:p", "xformOp:rotateZ", "!invert!xformOp:translate:p"]
        }}
    }}"""
    model, pivot = load(tmp_path, body), np.array([3, 0, 0])
    assert model.clips[0].duration == 2
    for time in (0.13, 0.5, 1.77):
        assert corners(model, time) == pytest.approx(turned(POINTS - pivot, 360 * time) + pivot, abs=0.02)


def test_visibility_is_inherited(tmp_path):
    body = f"""def Xform "X" {{
        token visibility.timeSamples = {{10: "invisible", 15: "inherited", 25: "invisible"}}
        def Mesh "M" {{ {TRIANGLE}
        }}
    }}"""
    model = load(tmp_path, body)
    assert [len(corners(model, time)) for time in (0.4, 0.6, 1.4, 1.6)] == [0, 3, 3, 0]


def test_a_rigid_skin_with_its_own_joint_order_and_an_in_between(tmp_path):
    body = f"""def SkelRoot "R" {{
        def Skeleton "S" (prepend apiSchemas = ["SkelBindingAPI"]) {{
            uniform token[] joints = ["a", "a/b"]
            uniform matrix4d[] bindTransforms = [{shifted(0)}, {shifted(2)}]
            uniform matrix4d[] restTransforms = [{shifted(0)}, {shifted(2)}]
            rel skel:animationSource = </R/A>
        }}
        def SkelAnimation "A" {{
            uniform token[] joints = ["a/b"]
            float3[] translations = [(2, 0, 0)]
            half3[] scales = [(1, 1, 1)]
            quatf[] rotations.timeSamples = {{10: [(1, 0, 0, 0)], 30: [(0.7071068, 0, 0, 0.7071068)]}}
            uniform token[] blendShapes = ["other", "lift"]
            float[] blendShapeWeights.timeSamples = {{10: [1, 0], 30: [1, 1]}}
        }}
        def Mesh "M" (prepend apiSchemas = ["SkelBindingAPI"]) {{ {TRIANGLE}
            rel skel:skeleton = </R/S>
            uniform token[] skel:joints = ["a/b", "a"]
            int[] primvars:skel:jointIndices = [0] (interpolation = "constant")
            float[] primvars:skel:jointWeights = [1] (interpolation = "constant")
            matrix4d primvars:skel:geomBindTransform = {shifted(5)}
            uniform token[] skel:blendShapes = ["lift"]
            rel skel:blendShapeTargets = </R/M/B>
            def BlendShape "B" {{
                uniform int[] pointIndices = [2]
                uniform vector3f[] offsets = [(0, 0, 1)]
                uniform vector3f[] inbetweens:half = [(0, 0, 3)] (weight = 0.5)
            }}
        }}
    }}"""
    model = load(tmp_path, body)
    for time, lift in ((0.5, 1.5), (1.0, 3.0), (1.5, 2.0)):
        expected = turned(POINTS + np.array([3, 0, 0]), 45 * time) + np.array([2, 0, 0])
        expected[2, 2] = lift
        assert corners(model, time) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("method", "shrunk"), [("dualQuaternion", 1), ("classicLinear", 0.5**0.5)])
def test_halfway_through_a_bend_by_each_skinning_method(tmp_path, method, shrunk):
    body = f"""def SkelRoot "R" {{
        def Skeleton "S" (prepend apiSchemas = ["SkelBindingAPI"]) {{
            uniform token[] joints = ["a", "b"]
            uniform matrix4d[] bindTransforms = [{shifted(0)}, {shifted(0)}]
            uniform matrix4d[] restTransforms = [{shifted(0)}, ((0,1,0,0), (-1,0,0,0), (0,0,1,0), (0,0,0,1))]
        }}
        def Mesh "M" (prepend apiSchemas = ["SkelBindingAPI"]) {{ {TRIANGLE}
            rel skel:skeleton = </R/S>
            uniform token primvars:skel:skinningMethod = "{method}"
            int[] primvars:skel:jointIndices = [0, 1] (interpolation = "constant"; elementSize = 2)
            float[] primvars:skel:jointWeights = [0.5, 0.5] (interpolation = "constant"; elementSize = 2)
        }}
    }}"""
    instance = viewer.ModelInstance(load(tmp_path, body))
    assert instance.triangles()[0] == pytest.approx(turned(POINTS, 45) * shrunk, abs=1e-5)


def test_a_point_instancer_moves_its_instances(tmp_path):
    body = f"""def PointInstancer "I" {{
        rel prototypes = </I/M>
        int[] protoIndices = [0]
        point3f[] positions.timeSamples = {{10: [(0, 0, 0)], 30: [(0, 0, 8)]}}
        def Mesh "M" {{ {TRIANGLE}
        }}
    }}"""
    assert corners(load(tmp_path, body), 0.5) == pytest.approx(POINTS + np.array([0, 0, 2]))
