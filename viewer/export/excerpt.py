"""What an export takes of a model when it is to have only some clips, or no mesh.

The results are for the exporter alone: each clip keeps the index that it has in the whole model.
"""

from collections.abc import Iterable
from dataclasses import replace

from viewer.model import Clip, Collection, RenderModel
from viewer.model.carried import COPYRIGHT, ROOT, SCENE, Attachment, Channel

_MESH_TABLES = ("meshes", "materials", "textures", "images", "samplers", "variants")


def with_only(model: RenderModel, clips: Iterable[Clip | str | int]) -> RenderModel:
    """These clips, each once and in the order given. The keys of the others are not read."""
    chosen = list(dict.fromkeys(map(model.clips.index, clips)))
    carried = model.carried.renumbered({"animations": {index: index for index in chosen}})
    unplaced = tuple(reference for reference in carried.unplaced if reference.table != "animations")
    return replace(
        model,
        clips=Collection("clip", (model.clips[index] for index in chosen)),
        preferred_clip=chosen.index(model.preferred_clip) if model.preferred_clip in chosen else None,
        carried=replace(carried, unplaced=unplaced),
    )


def without_mesh_data(model: RenderModel) -> RenderModel:
    """Of what it carries, only the copyright, the scene's name and extras: anything else may bring a mesh along."""
    carried, owners = model.carried, {ROOT, SCENE, *model.carried.held}
    others = [each for each in carried.attachments if each.owner.table not in _MESH_TABLES]
    left_out = (each for each in others if not _is_plain(each) and each.owner in owners)
    names = dict.fromkeys(each.value.path if isinstance(each.value, Channel) else each.path[-1] for each in left_out)
    lost = [(model.name, f"{name!r} is left out with the mesh") for name in names]
    # With no avatar data to say otherwise, a file faces glTF's way.
    plain = replace(carried, attachments=tuple(filter(_is_plain, others)), unplaced=(), lost=lost, front="+z")
    return replace(model, carried=plain)


def _is_plain(attachment: Attachment) -> bool:
    return attachment.path in (COPYRIGHT, ("name",), ("extras",), ("asset", "extras"))
