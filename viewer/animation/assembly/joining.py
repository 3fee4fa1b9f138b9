"""Assembling a host and the models that it carries, wears or stands beside into one `RenderModel`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from viewer.animation.assembly import looping
from viewer.animation.assembly.fitting import Fit, placement, skeleton_fit
from viewer.animation.pose import Pose
from viewer.maths import Floats
from viewer.maths.transforms import transform_points
from viewer.model import IDENTITY_JOINT, Clip, ModelBuilder, RenderModel, Track, limits
from viewer.model.drafts import ClipDraft, NodeDraft, SkinDraft
from viewer.model.dynamics import Collider, Dynamics
from viewer.model.rebuilding import drop_variants, edit_primitives, include_report, keep_level, reopened, tracks_of
from viewer.model.scene_graph import PIECE_ROLE, WORN_ROLE

_TABLES = ("meshes", "skins", "materials", "cameras", "lights", "emitters")
_NODE_FIELDS = {"mesh": "meshes", "skin": "skins", "camera": "cameras", "light": "lights", "emitter": "emitters"}


@dataclass(frozen=True, eq=False)
class Member:
    """One model of an assembly. It is free, hangs on its `parent` or a `bone` of that, or is `worn` by it."""

    model: RenderModel
    name: str = ""  # in place of the model's
    parent: int | None = None  # a member before it
    bone: int | None = None
    worn: bool = False
    offset: Floats = field(default_factory=lambda: np.eye(4))  # as for `fitting.placement`
    clip: Clip | None = None  # loops within the clips of the others
    in_step: bool = False  # within each of those it plays its own of the same name, and `clip` only if it has none
    fit: Fit | None = None  # how it is worn, in place of `skeleton_fit`
    pose: Pose | None = None  # for the assembly's `pose_clip`
    piece: bool = False  # whether it is one of the assembly's `pieces`
    edited: ModelBuilder | None = None  # `reopened(model)`, changed but not renumbered; assembling uses it up


class _Anchor(NamedTuple):
    """A place in the assembly: its world matrix is `matrix @ world[node]`, or with no node just `matrix`."""

    node: int | None
    matrix: Floats


_SCENE = _Anchor(None, np.eye(4))


@dataclass(frozen=True, eq=False)
class _Joined:
    """Where a member went."""

    origin: _Anchor  # its model space
    anchors: Sequence[_Anchor]  # its nodes
    numbers: Mapping[str, Mapping[int, int]]  # by table, the new index of each record that is still its own
    clips: Sequence[ClipDraft]  # in its own numbering
    led: Collection[int] = ()  # the nodes that follow a host's bones

    def moved(self, tracks: Sequence[Any]) -> list[Track]:
        """Its tracks, in the assembly's numbering."""
        return [
            replace(track, item=item)
            for track in tracks
            if isinstance(track, Track)
            and (item := self.numbers.get(f"{track.owner}s", {}).get(track.item)) is not None
            and not (track.moves_node and track.item in self.led)
        ]


def assemble(members: Sequence[Member], *, pose_clip: str | None = None) -> RenderModel:
    """One model, with the axes, unit and variants of the first member, whose records keep their indices.

    With `pose_clip`, the members' poses are one more clip of that name. What cannot be kept of the later members is in
    `carried.lost`, which an export reports. Raises `ModelError` for a part that does not fit, or a size past a limit.
    """
    return assembled(members, pose_clip=pose_clip).build()


def assembled(members: Sequence[Member], *, pose_clip: str | None = None) -> ModelBuilder:
    """As `assemble`, but not built. It is the first member's `edited`, if that has one."""
    host = members[0]
    builder = host.edited or reopened(host.model)
    anchors = [_Anchor(node, np.eye(4)) for node in range(len(builder.nodes))]
    numbers = {table: dict(enumerate(range(len(getattr(builder, table))))) for table in ("nodes", *_TABLES)}
    numbers["expressions"] = dict(enumerate(range(len(host.model.expressions))))
    origin = _SCENE if _is_identity(host.offset) else _displace(builder, host)
    joined = [_Joined(origin, anchors, numbers, [*builder.clips])]
    for member in members[1:]:
        hosts = None if member.parent is None else joined[member.parent]
        joined.append(_join(builder, member, members[member.parent or 0].model, hosts))
    _join_clips(builder, members, joined)
    if pose_clip is not None:
        posed = [(one.model, one.pose, place) for one, place in zip(members, joined, strict=True) if one.pose]
        tracks = [track for model, pose, place in posed for track in place.moved(_pose_tracks(model, pose))]
        tracks = [track for track in tracks if track.name != "visible" or _is_switchable(builder, track.item)]
        builder.add_clip(_unique(pose_clip, "pose", {clip.name for clip in builder.clips}), tracks, duration=0.0)
    return builder


def _is_identity(matrix: Floats) -> bool:
    return np.allclose(matrix, np.eye(4), rtol=0, atol=1e-12)


def _displace(builder: ModelBuilder, host: Member) -> _Anchor:
    """Put the first member under a new root."""
    roots = [node for node in builder.nodes if node.parent is None]
    holder = builder.add_node(f"{host.name or host.model.name} offset", matrix=host.offset, synthetic=True)
    for node in roots:
        node.parent, node.inherits_scale = holder, "full"
    for skin in builder.skins:
        skin.joints = np.where(skin.joints == IDENTITY_JOINT, holder, skin.joints)
    builder.dynamics = builder.dynamics.converted(np.eye(3) * np.linalg.norm(host.offset[0]))
    return _Anchor(holder, np.eye(4))


def _join(builder: ModelBuilder, member: Member, host: RenderModel, hosts: _Joined | None) -> _Joined:
    """Move a member's records into `builder`, below a node of its own. `hosts` is where its parent went."""
    model, name = member.model, member.name or member.model.name
    guest = member.edited or reopened(model)
    lost = _simplify(guest, member, builder)
    base = hosts.origin if hosts else _SCENE
    if hosts and member.worn:
        fit = member.fit or skeleton_fit(model, host)
        matrix, led = fit.conversion, _led_nodes(fit, hosts)
    else:
        base = hosts.anchors[member.bone] if hosts and member.bone is not None else base
        matrix, led = placement(model, host, member.bone, member.offset), {}
    taken = {node.name for node in builder.nodes}
    own_names = {node.name for node in guest.nodes}
    holder_name = _unique(name, "object", taken | own_names)
    holder = builder.add_node(
        holder_name, base.node, matrix=matrix @ base.matrix, role=PIECE_ROLE if member.piece else ""
    )
    if member.piece and member.worn:
        for node in guest.nodes:
            if node.mesh is not None and not node.role:
                node.role = WORN_ROLE.format(holder_name)

    # A bone that is the host's needs a node only to carry something, or to correct what rides on it.
    riders = {node.parent for index, node in enumerate(guest.nodes) if index not in led}
    kept = [
        index
        for index, node in enumerate(guest.nodes)
        if index not in led
        or any(getattr(node, kind) is not None for kind in _NODE_FIELDS)
        or (index in riders and not _is_identity(led[index].matrix))
    ]
    numbers = {"nodes": {old: new for new, old in enumerate(kept, len(builder.nodes))}}
    for table in _TABLES:
        numbers[table] = dict(
            enumerate(range(start := len(getattr(builder, table)), start + len(getattr(guest, table))))
        )
    anchors = [led.get(index) or _Anchor(numbers["nodes"][index], np.eye(4)) for index in range(len(guest.nodes))]
    joined = _Joined(_Anchor(holder, np.eye(4)), anchors, numbers, guest.clips, led)

    guest.nodes[:] = [_moved_node(guest.nodes[index], index, joined) for index in kept]
    guest.skins[:] = [_moved_skin(skin, joined) for skin in guest.skins]
    edit_primitives(guest, lambda each: replace(each, material=numbers["materials"].get(each.material or 0)))
    for table in ("nodes", *_TABLES):
        records = getattr(builder, table)
        taken = {record.name for record in records}
        records += [_renamed(record, name, taken) for record in getattr(guest, table)]
    if guest.dynamics:
        own = {old: new for old, new in numbers["nodes"].items() if old not in led}
        builder.dynamics = builder.dynamics.joined(_moved_dynamics(guest, member, builder, own, anchors))
    builder.carried = builder.carried.joined(guest.carried.renumbered(numbers | {"animations": {}}), name, lost)
    include_report(builder, guest.report)
    return joined


def _simplify(guest: ModelBuilder, member: Member, builder: ModelBuilder) -> list[str]:
    """Leave it only what a member can have, in the assembly's unit. Returns what that loses."""
    played = member.in_step or _performs(member)
    unplayed = [clip for clip in member.model.clips if clip is not member.clip and not played]
    counts = {"clips that it does not play": unplayed, "variants": guest.variants, "other detail levels": guest.levels}
    lost = [f"its {what} are left out" for what, items in counts.items() if items]
    drop_variants(guest)
    keep_level(guest, 0)
    # Lengths that no node's scale affects.
    ratio = float(np.linalg.norm(guest.space.conversion_to(builder.space)[0]))
    guest.lights[:] = [replace(one, range=one.range * ratio, core=one.core * ratio) for one in guest.lights]
    guest.cameras[:] = [
        replace(one, near=one.near * ratio, far=one.far * ratio, half_height=one.half_height * ratio)
        for one in guest.cameras
    ]
    return lost


def _led_nodes(fit: Fit, hosts: _Joined) -> dict[int, _Anchor]:
    leaders = (hosts.anchors[node] for node in fit.host_nodes.tolist())
    pairs = zip(fit.nodes.tolist(), fit.corrections, leaders, strict=True)
    return {node: _Anchor(leader.node, correction @ leader.matrix) for node, correction, leader in pairs}


def _moved_node(node: NodeDraft, index: int, joined: _Joined) -> NodeDraft:
    carried = {kind: joined.numbers[table].get(getattr(node, kind)) for kind, table in _NODE_FIELDS.items()}
    changes: dict[str, Any] = {**carried, "source_index": None}
    if index in joined.led:
        parent, matrix = joined.anchors[index]
        return replace(node, parent=parent, matrix=matrix, inherits_scale="full", authoring=None, **changes)
    if node.parent is None:
        return replace(node, parent=joined.origin.node, inherits_scale="full", **changes)
    return replace(node, parent=joined.numbers["nodes"].get(node.parent, joined.anchors[node.parent].node), **changes)


def _moved_dynamics(
    guest: ModelBuilder, member: Member, builder: ModelBuilder, own: Mapping[int, int], anchors: Sequence[_Anchor]
) -> Dynamics:
    """`own` numbers the nodes that follow no host's bone. Only they are driven, but colliders may be on any."""

    def anchored(collider: Collider) -> Collider:
        matrix = anchors[collider.node].matrix
        head, tail = map(tuple, transform_points(np.array([collider.head, collider.tail]), matrix).tolist())
        normal = collider.normal and tuple((np.array(collider.normal) @ matrix[:3, :3]).tolist())
        return collider._replace(head=head, tail=tail, normal=normal)

    found = Dynamics(
        tuple(each for each in guest.dynamics.constraints if each.node in own),
        tuple(each for each in guest.dynamics.joints if each.node in own),
        tuple(map(anchored, guest.dynamics.colliders)),
    )
    nodes = {old: anchor.node for old, anchor in enumerate(anchors) if anchor.node is not None}
    linear = guest.space.conversion_to(builder.space)[:3, :3] * np.linalg.norm(member.offset[0])
    return found.renumbered(nodes).converted(linear)


def _moved_skin(skin: SkinDraft, joined: _Joined) -> SkinDraft:
    """Bound to the host's own bones, so that the result has one skeleton."""
    anchors = [joined.origin if joint == IDENTITY_JOINT else joined.anchors[joint] for joint in skin.joints.tolist()]
    binds = np.asarray(skin.inverse_binds) @ np.array([anchor.matrix for anchor in anchors])
    root = None if skin.root is None else joined.anchors[skin.root].node
    return replace(skin, joints=np.array([anchor.node for anchor in anchors]), inverse_binds=binds, root=root)


def _renamed(record: Any, owner: str, taken: Collection[str]) -> Any:
    return replace(record, name=_unique(record.name, owner, taken)) if record.name and record.name in taken else record


def _unique(name: str, owner: str, taken: Collection[str]) -> str:
    candidate, number = name, 0
    while candidate in taken:
        number += 1
        candidate = f"{name} ({owner})" if number == 1 else f"{name} ({owner} {number})"
    return candidate


def _performs(member: Member) -> bool:
    """Whether its clips are the assembly's too. A worn part plays its wearer's, and a prop's only clip just loops."""
    follows = member.worn or member.in_step
    return not follows and len(member.model.clips) > (member.parent is not None and member.clip is not None)


def _join_clips(builder: ModelBuilder, members: Sequence[Member], joined: Sequence[_Joined]) -> None:
    """Each performer's clips, within which the other members loop theirs. With no performer, each that plays is one."""
    places = dict(zip(members, joined, strict=True))
    playing = {one: one.clip for one in members if one.clip and len(members) > 1}
    in_step = {one: {clip.name.casefold(): clip for clip in one.model.clips} for one in members if one.in_step}

    @cache
    def loop(member: Member, clip: Clip) -> list[Track]:
        return places[member].moved(tracks_of(places[member].clips[clip.index]))

    def with_loops(clip: ClipDraft, performer: Member) -> ClipDraft:
        place, duration = places[performer], clip.duration or 0.0
        namesakes = {one: own[name] for one, own in in_step.items() if (name := clip.name.casefold()) in own}
        played = {one: own for one, own in (playing | namesakes).items() if one is not performer}

        def others() -> list[tuple[list[Track], float, float]]:
            found = [(loop(one, own), own.duration, duration) for one, own in played.items()]
            limits.check("keys", sum(looping.key_count(*other) for other in found), clip.name)
            return found

        def tracks() -> list[Any]:
            own = tracks_of(clip)
            findings = [item for item in own if not isinstance(item, Track)]
            return [*place.moved(own), *findings, *(track for other in others() for track in looping.looped(*other))]

        moved = None  # not known until the keys are read
        if not any(one.in_step for one in played):
            looping_nodes = [track.item for other in others() for track in other[0] if track.moves_node]
            if clip.moved_nodes is not None:
                own_nodes = [place.numbers["nodes"][node] for node in clip.moved_nodes if node not in place.led]
                moved = list(dict.fromkeys(own_nodes + looping_nodes))
        name = clip.name
        if performer is not members[0]:
            name = _unique(name, performer.name or performer.model.name, {other.name for other in builder.clips})
        return replace(clip, name=name, tracks=tracks, moved_nodes=moved, origin=None)  # it names nodes by number

    builder.clips = []
    for performer in [*filter(_performs, members)] or playing:
        for clip in places[performer].clips:
            builder.clips.append(with_loops(clip, performer))


def _is_switchable(builder: ModelBuilder, index: int) -> bool:
    """Whether a node's visibility in a pose is its own, and not that of a variant or a mesh taken away."""
    node = builder.nodes[index]
    return (
        node.only_in is None
        and node.level is None
        and (node.mesh is None or bool(builder.meshes[node.mesh].primitives))
    )


def _pose_tracks(model: RenderModel, pose: Pose) -> list[Track]:
    """One key for each value that is not the rest pose's."""
    rest, start = model.rest, np.zeros(1)
    properties = {
        "translation": (pose.translations, rest.translations),
        "rotation": (pose.rotations, rest.rotations),
        "scale": (pose.scales, rest.scales),
        "visible": (pose.visible[:, None].astype(float), rest.visible[:, None]),
    }
    tracks = [
        Track(node, name, start, values[node][None])
        for name, (values, resting) in properties.items()
        for node in np.flatnonzero((values != resting).any(axis=1)).tolist()
    ]
    for placed in model.placements:
        if len(weights := pose.weights[placed.weight_rows]):
            tracks.append(Track(placed.node, "weights", start, weights[None]))
    return tracks + [
        Track(item, name, start, value[None], owner=owner) for (owner, item, name), value in pose.properties.items()
    ]
