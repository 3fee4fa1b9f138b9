"""The one way to make a `RenderModel`, for loaders and scripts alike."""

from collections.abc import Callable, Sequence

import numpy as np

from viewer.maths.inheritance import ScaleInheritance
from viewer.maths.quaternions import IDENTITY
from viewer.model import limits
from viewer.model.authoring import Authoring
from viewer.model.avatar import Avatar
from viewer.model.carried import Carried
from viewer.model.clips import Caption, Event, Owner, Track
from viewer.model.collection import Collection
from viewer.model.drafts import ClipDraft, MeshDraft, NodeDraft, SkinDraft
from viewer.model.dynamics import Dynamics
from viewer.model.emitters import Emitter
from viewer.model.errors import ModelError
from viewer.model.geometry import ArrayLike, Primitive
from viewer.model.humanoid import BONES, REQUIRED
from viewer.model.materials import Material
from viewer.model.meshes import MorphChannel
from viewer.model.optics import Lens, Light
from viewer.model.render_model import RenderModel
from viewer.model.report import Finding, Report
from viewer.model.scene_graph import DetailLevel, Space, Variant
from viewer.model.validation.attributes import carry_attributes
from viewer.model.validation.clips import ClipChecker
from viewer.model.validation.dynamics import check_dynamics
from viewer.model.validation.emitters import check_emitter
from viewer.model.validation.materials import check_lens, check_light, check_material
from viewer.model.validation.meshes import MeshPacker
from viewer.model.validation.nodes import check_nodes
from viewer.model.validation.origins import Drafts, with_local_origins
from viewer.model.validation.placements import check_levels, joint_counts, place_meshes, with_loose_meshes
from viewer.model.validation.skins import check_skins

# Every report has these, even at zero.
COUNTERS = (
    "skin_count",
    "skinned_primitive_count",
    "deformer_count",
    "skipped_skin_mesh_count",
    "normal_repair_count",
    "tangent_repair_count",
)


class ModelBuilder:
    """Collects a model's pieces, in any order; `build()` checks them all.

    Each `add_` method returns the index by which other pieces refer to the new one. Indices count from 0 in
    the order of adding, so a piece may name one that is still to come. Nodes keep their indices in the model
    if parents were added first and none has shear; `Node.source_index` always leads back.
    """

    def __init__(self, name: str = "model", *, space: Space | None = None) -> None:
        self.name = name
        self.format = "procedural"
        self.entries: tuple[str, ...] = ()
        self.entry_kind = "model"
        self.entry: str | None = None
        self.space = space or Space()
        self.report = Report()
        self.root = 0  # any node; it carries the meshes that no node places
        self.default_clip: int | None = None
        self.carried = Carried()  # `held` has the indices that the `add_` methods gave
        self.humanoid: dict[str, int] = {}  # the file's own table: nodes by VRM 1.0's bone names
        self.avatar: Avatar | None = None
        self.dynamics = Dynamics()
        self.nodes: list[NodeDraft] = []
        self.meshes: list[MeshDraft] = []
        self.skins: list[SkinDraft] = []
        self.materials: list[Material] = []
        self.variants: list[Variant] = []
        self.levels: list[DetailLevel] = []
        self.cameras: list[Lens] = []
        self.lights: list[Light] = []
        self.emitters: list[Emitter] = []
        self.clips: list[ClipDraft] = []

    def add_node(
        self,
        name: str,
        parent: int | None = None,
        *,
        translation: ArrayLike = (0.0, 0.0, 0.0),
        rotation: ArrayLike = IDENTITY,
        scale: ArrayLike = (1.0, 1.0, 1.0),
        matrix: ArrayLike | None = None,
        mesh: int | None = None,
        skin: int | None = None,
        weights: ArrayLike | None = None,
        copies: ArrayLike | None = None,
        camera: int | None = None,
        light: int | None = None,
        emitter: int | None = None,
        role: str = "",
        only_in: Sequence[int | None] | None = None,
        level: int | None = None,
        visible: bool = True,
        source_index: int | None = None,
        inherits_scale: ScaleInheritance = "full",
        authoring: Authoring | None = None,
        synthetic: bool = False,
    ) -> int:
        """`matrix`, for row vectors, replaces the three before it. `weights` replaces the mesh's morph weights.

        `copies` is (n, 4, 4): the mesh is drawn once through each matrix, in the node's space. `only_in` lists the
        variants that have the mesh, with None for the default set; `level` is the detail level that has it.
        `inherits_scale` is one of the rules in `maths.inheritance`. `synthetic` marks a node that no author made.
        """
        index = len(self.nodes)
        limits.check("nodes", index + 1)
        source = index if source_index is None else source_index
        transform = (translation, rotation, scale, matrix)
        carried = (mesh, skin, weights, copies, camera, light, emitter)
        shown = (role, only_in, level, visible)
        origin = (source, inherits_scale, authoring, synthetic)
        self.nodes.append(NodeDraft(name, parent, *transform, *carried, *shown, *origin))
        return index

    def add_mesh(self, name: str, primitives: Sequence[Primitive], channels: Sequence[MorphChannel] = ()) -> int:
        """Morph targets past the end of `channels` get a channel named by their number."""
        self.meshes.append(MeshDraft(name, primitives, channels))
        return len(self.meshes) - 1

    def add_skin(
        self, name: str, joints: ArrayLike, inverse_binds: ArrayLike | None = None, *, root: int | None = None
    ) -> int:
        """`joints` are nodes, or -1 for the identity joint. With no `inverse_binds` the rest pose is the bind pose."""
        self.skins.append(SkinDraft(name, joints, inverse_binds, root))
        return len(self.skins) - 1

    def add_material(self, material: Material) -> int:
        self.materials.append(material)
        return len(self.materials) - 1

    def add_variant(self, name: str) -> int:
        self.variants.append(Variant(name or f"variant {len(self.variants)}"))
        return len(self.variants) - 1

    def add_level(self, level: DetailLevel) -> int:
        """Fullest first, so at rising distances."""
        self.levels.append(level)
        return len(self.levels) - 1

    def add_camera(self, lens: Lens) -> int:
        self.cameras.append(lens)
        return len(self.cameras) - 1

    def add_light(self, light: Light) -> int:
        self.lights.append(light)
        return len(self.lights) - 1

    def add_emitter(self, emitter: Emitter) -> int:
        self.emitters.append(emitter)
        return len(self.emitters) - 1

    def add_clip(
        self,
        name: str,
        tracks: Sequence[Track | ModelError] | Callable[[], Sequence[Track | ModelError | Finding]],
        *,
        duration: float | None = None,
        fps: float | None = None,
        first_frame: int = 0,
        events: Sequence[Event] = (),
        lender: str = "",
        captions: Sequence[Caption] = (),
        moved_nodes: Sequence[int] | None = None,
    ) -> int:
        """Without a `duration` it runs to the last key, from time 0 or from the first key if that is earlier.

        Given one, `tracks` may be a function, called on first use, which may give findings too.
        An error among the tracks stands for one that could not be read, and is reported. `moved_nodes` spares
        calling the function just to learn which nodes are bones.
        """
        self.clips.append(ClipDraft(name, tracks, duration, fps, first_frame, events, lender, captions, moved_nodes))
        return len(self.clips) - 1

    def build(self) -> RenderModel:
        """Check, repair and pack everything.

        A bad part, skin, track or clip is left out and reported, and its siblings stay. A hierarchy that is not
        a forest, a bad root or draw range, a size past the limits,
        or a model with nothing left to show raises `ModelError`.
        """
        # Damaged numbers are expected here, and each is reported by the step that meets it.
        with np.errstate(all="ignore"):
            return self._build(self.report.copy())

    def _build(self, report: Report) -> RenderModel:
        for counter in COUNTERS:
            report.count(counter, 0)
        placed = with_loose_meshes(self.nodes, self.meshes, self.root)
        drafts = with_local_origins(Drafts(placed, self.meshes, self.skins, self.clips))
        tree = check_nodes(drafts.nodes, self._animated_nodes(), report)
        skins = check_skins(drafts.skins, tree, report)
        materials = [check_material(material, report) for material in self.materials]
        cameras = [check_lens(lens, report) for lens in self.cameras]
        lights = [check_light(light, report) for light in self.lights]
        emitters = [check_emitter(emitter, report) for emitter in self.emitters]
        avatar = self.avatar and self.avatar.checked(dict(enumerate(tree.index_of_draft.tolist())), materials)
        records: dict[Owner, Sequence[object]] = {
            "material": materials,
            "camera": cameras,
            "light": lights,
            "emitter": emitters,
            "expression": avatar.expressions if avatar else (),
        }
        counts: dict[str, int] = {kind: len(items) for kind, items in records.items()}
        packer = MeshPacker(materials, report)
        meshes, vertices, indices = packer.pack(drafts.meshes, joint_counts(self.nodes, skins))
        nodes, placements, rest = place_meshes(tree, meshes, skins, counts, report)
        clips = ClipChecker(nodes, tree.index_of_draft, records, report).check_all(drafts.clips)
        renumbered = {
            "nodes": dict(enumerate(tree.index_of_draft.tolist())),
            "skins": {draft: skin.index for draft, skin in skins.items()},
            "animations": {draft: clip.index for draft, clip in clips.items() if draft is not None},
        }
        return RenderModel(
            name=self.name,
            format=self.format,
            entries=self.entries,
            entry_kind=self.entry_kind,
            entry=self.entry,
            space=self.space,
            nodes=Collection("node", nodes),
            hierarchy=tree.hierarchy,
            inheritance=tree.inheritance,
            rest=rest,
            meshes=Collection("mesh", meshes),
            skins=Collection("skin", skins.values()),
            materials=Collection("material", materials),
            variants=Collection("variant", self.variants),
            levels=Collection("detail level", check_levels(self.levels, report)),
            cameras=Collection("camera", cameras),
            lights=Collection("light", lights),
            emitters=Collection("emitter", emitters),
            clips=Collection("clip", clips.values()),
            placements=tuple(placements),
            vertices=vertices,
            blocks=tuple(packer.blocks),
            indices=indices,
            report=report,
            root=nodes[tree.index_of_draft[self.root]],
            preferred_clip=clips[self.default_clip].index if self.default_clip in clips else None,
            dynamics=check_dynamics(self.dynamics.renumbered(renumbered["nodes"]), nodes, tree.hierarchy, report),
            carried=carry_attributes(self.carried, self.meshes, report).renumbered(renumbered),
            avatar=avatar,
            humanoid_table=self._humanoid_table(renumbered["nodes"]),
        )

    def _humanoid_table(self, nodes: dict[int, int]) -> dict[str, int]:
        """Empty unless each required bone has a node of its own; the skeleton's shape then decides."""
        table = {name: nodes[node] for name, node in self.humanoid.items() if name in BONES and node in nodes}
        return table if len({table[name] for name in REQUIRED if name in table}) == len(REQUIRED) else {}

    def _animated_nodes(self) -> set[int]:
        tracks = (track for clip in self.clips if not callable(clip.tracks) for track in clip.tracks)
        return {track.item for track in tracks if isinstance(track, Track) and track.moves_node}
