"""Finding codes about what an export could not hold."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "export-data-lost",
        "warning",
        "Data not exported",
        "Something that the file held is left out: an unknown extension, whose indices cannot be kept true; the "
        "extras of accessors, buffers and animation channels; the scenes that `--entry` did not pick; or what is "
        "damaged.",
        "Keep the source, or add it again in the target program.",
    ),
    Code(
        "export-dyes-baked",
        "info",
        "Dyes baked into the texture",
        "A texture with colour layers is painted in its default colours.",
        "Nothing.",
    ),
    Code(
        "export-events-noted",
        "info",
        "Events kept as custom data",
        "A clip's events are in its `extras`. rigscope reads them back; most importers ignore them.",
        "Read them from there.",
    ),
    Code(
        "export-feature-lost",
        "warning",
        "Effect not exported",
        "Particles, sway, a light's soft core, a mesh's tie to some variants, or a track on a property that glTF "
        "lacks, is left out. The node stays. Vertex colours outside 0 to 1 are clamped.",
        "Rebuild the effect in the target program.",
    ),
    Code(
        "export-skinning-linear",
        "warning",
        "Joints may lose volume",
        "glTF has no dual-quaternion or blended skinning, so twisted and bent joints lose volume.",
        "Turn it on again in the target program. `--skinning linear --mode cap-distance` shows what moves.",
        window_advice="Turn it on again in the target program. Tools > Engine preview shows what moves.",
    ),
    Code(
        "export-jumps-spread",
        "info",
        "Keys moved apart",
        "Two keys at one time were moved about 0.01 ms apart.",
        "Nothing.",
    ),
    Code(
        "export-levels-omitted",
        "info",
        "Detail levels not exported",
        "glTF has no detail levels, so the fullest is shown at any distance.",
        "Nothing.",
    ),
    Code(
        "export-material-changed",
        "warning",
        "Material changed",
        "glTF has no such blend mode, sphere map, depth or shadow setting, or a value is outside its range. An "
        "additive texture is made clear where it is dark.",
        "Rebuild the effect in the target program.",
    ),
    Code(
        "export-material-omitted",
        "info",
        "Unused material not exported",
        "No mesh uses a material, so it is left out.",
        "Nothing.",
    ),
    Code(
        "export-mesh-omitted",
        "info",
        "Mesh not exported",
        "A mesh is a helper that is never shown, such as a walkmesh, or belongs to a lower detail level or another "
        "variant. Its node stays; a material that only it uses goes too.",
        "Nothing.",
    ),
    Code(
        "export-morphs-split",
        "info",
        "In-betweens became morphs",
        "Each in-between became a morph of its own, and clips drive them all.",
        "Nothing.",
    ),
    Code(
        "export-node-added",
        "info",
        "Node added",
        "A node's mesh, camera or light is on a new child. The node hides while its children show, has both skinned "
        "and rigid parts, or aims along another axis than glTF's -Z.",
        "Nothing.",
    ),
    Code(
        "export-path-shortened",
        "info",
        "Path shortened",
        "A name or an extra held an absolute path, so only its last part was written.",
        "Nothing; or rename it in the source.",
    ),
    Code(
        "export-scale-baked",
        "info",
        "Scale baked",
        "A node inherits scale by a rule that glTF lacks. An added parent, named `… offset`, takes its translation "
        "and undoes the scale.",
        "Nothing.",
    ),
    Code(
        "export-texture-absent",
        "warning",
        "Texture not exported",
        "A texture is missing or unreadable, so its material goes without.",
        "Add its folder to the search paths.",
        window_advice="Add its folder to File > Search paths, and export again.",
    ),
    Code(
        "export-weights-rescaled",
        "warning",
        "Weights rescaled",
        "Some vertices' weights did not sum to 1, as glTF demands. Rescaling moves those vertices.",
        "Look at the skin in the export.",
    ),
)

TOPIC = Topic(
    "Export",
    _CODES,
    "These say what a GLB file could not hold. `export_glb` returns them; they are not in the model's report.",
)
