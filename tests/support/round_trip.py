"""Comparing a model with its export, loaded back."""

import re
from collections import defaultdict
from pathlib import PureWindowsPath
from unittest import mock

import numpy as np

import viewer


def upright(model, points):
    return points @ model.space.upright()[:3, :3] * (model.space.metres_per_unit or 1)


def shown(instance):
    """Triangles' centres and corners, each axis sorted: cutting a skin into parts may reorder them."""
    triangles = upright(instance.model, instance.triangles())
    return np.sort(np.concatenate([triangles.reshape(-1, 3), triangles.mean(axis=1)]), axis=0)


def assert_same_poses(model, back, *, shares=(0, 0.313, 0.771, 1), clips=None, tolerance=1e-3, surfaces=True):
    assert [clip.name for clip in back.clips] == [clip.name for clip in model.clips]
    ours, theirs = viewer.ModelInstance(model), viewer.ModelInstance(back)
    by_source = {node.source_index: node.index for node in back.nodes}
    twins = [by_source[node.index] for node in model.nodes]
    chosen = list(model.clips)[:: max(1, len(model.clips) // clips) if clips else 1]
    for clip, time in [(None, 0), *((clip.index, share * clip.duration) for clip in chosen for share in shares)]:
        if clip is not None:
            assert abs(back.clips[clip].duration - model.clips[clip].duration) < 1e-4
        ours.seek(clip, time)
        theirs.seek(clip, time)
        expected, actual = upright(model, ours.node_positions()), upright(back, theirs.node_positions())[twins]
        if surfaces:
            expected, actual = np.concatenate([expected, shown(ours)]), np.concatenate([actual, shown(theirs)])
        reach = np.linalg.norm(np.ptp(expected, axis=0)) or 1
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * reach, err_msg=f"clip {clip} at {time}")


def exported(model, path):
    """The export loaded back, and every declared loss as {(code, subject): messages}."""
    with mock.patch("viewer.model.report.PLACES_KEPT", 10**6):
        findings = viewer.export_glb(model, path)
    losses = defaultdict(list)
    for finding in findings:
        for place in finding.places:
            losses[finding.code.removeprefix("export-"), place.where].append(place.message)
    return viewer.load(path), dict(losses)


def unexplained(model, back, losses):
    """Each thing that `diff` says for which no loss of its kind was declared on its subject."""
    declared = Declared(model, losses)
    return [
        f"{change.kind} {change.name}: {detail}"
        for change in viewer.diff(model, back).changes
        for detail in change.detail.split("; ")
        if not declared.explains(change, detail)
    ]


def file_name(name):
    """Without folders. A picture made of two has both names."""
    return " + ".join(PureWindowsPath(piece).name for piece in name.split(" + "))


class Declared:
    def __init__(self, model, losses):
        self.model, self.losses = model, losses

    def says(self, code, subject, words=""):
        return any(words in message for message in self.losses.get((code, subject), ()))

    def explains(self, change, detail):
        name = change.name
        match change.kind:
            case "mesh-changed":
                return self.of_mesh(self.model.nodes[change.node_a], detail)
            case "node-added":
                return self.says("node-added", detail.removeprefix("under "), f"a new child, {name}")
            case "weights-changed":
                loss = "skinning-linear" if detail.endswith("now linear") else "weights-rescaled"
                return self.says(loss, self.model.nodes[change.node_a].mesh.name)
            case "material-changed":
                return any(self.of_material(one, detail) for one in self.model.materials if one.name == name)
            case "material-renamed" | "material-added":
                return self.says("path-shortened", file_name(name))
            case "material-removed" if self.says("path-shortened", file_name(name)):
                return True
            case "material-removed":
                rows = (row for row, one in enumerate(self.model.materials) if one.name == name)
                return any(map(self.went_with_its_meshes, rows))
            case "level-removed":
                return self.says("levels-omitted", self.model.name)
            case "emitter-removed":
                return self.says("feature-lost", name, "particles")
            case "light-changed":
                light = self.model.lights[self.model.nodes[change.node_a].light]
                return detail.startswith("core ") and self.says("feature-lost", light.name, "core")
            case "clip-changed":
                driven = re.fullmatch(r"(.+ of \w+ .*) changed", detail)
                return bool(driven) and self.says("feature-lost", name, f"no longer drives {driven[1]}")
        return False

    def of_mesh(self, node, detail):
        if detail == "lost its mesh":
            return self.says("mesh-omitted", node.name)
        if re.search(r"triangles, now|only in the old mesh, 0 only", detail):  # its rigid parts are on the child
            return self.says("node-added", node.name, "rigid parts")
        if used := re.fullmatch(r"used (.+), now (.+)", detail):
            return file_name(used[1]) == used[2] and self.says("path-shortened", used[2])
        if detail.startswith("the colours of"):
            return self.says("feature-lost", node.mesh.name, "vertex colours")
        if detail.startswith("the sway of"):
            return self.says("feature-lost", node.mesh.name, "sways")
        if detail.startswith("now in variant"):
            return self.says("feature-lost", node.name, "every variant")
        return detail.endswith("now every detail level") and self.says("levels-omitted", self.model.name)

    def of_material(self, material, detail):
        field = detail.split()[0]
        told = {"blend": "blends", "shine": "shine", "writes_depth": "hides what", "casts_shadow": "shadow"}
        told["shine_mirrors"] = "where it mirrors"
        if field in told:
            return self.says("material-changed", material.name, told[field])
        if self.says("material-changed", material.name, f"its {field} is now within"):
            return True
        if (texture := material.textures.get(field)) is None:
            return False
        if detail == f"{field} texture removed":
            return self.says("texture-absent", file_name(texture.image.name))
        if detail == f"{field} texture has other dyes":
            return self.says("dyes-baked", file_name(texture.image.name))
        repainted = detail == "base_color texture has another picture"
        causes = ("not by 'add'", "where it mirrors")
        return repainted and any(self.says("material-changed", material.name, cause) for cause in causes)

    def went_with_its_meshes(self, material):
        def wears(mesh):
            return any(material in (part.material, *part.variants.values()) for part in mesh.parts)

        wearers = [node for node in self.model.nodes if node.mesh and wears(node.mesh)]
        return bool(wearers) and all(self.says("mesh-omitted", node.name) for node in wearers)
