"""Finding codes about meshes and morphs."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "attribute-dropped",
        "error",
        "Vertex data left out",
        "A vertex attribute has the wrong size or shape.",
        "Export again.",
    ),
    Code(
        "attribute-ignored",
        "info",
        "Custom vertex data not drawn",
        "A custom attribute is not drawn. An export keeps a glTF file's.",
        "Nothing.",
    ),
    Code(
        "attribute-repaired",
        "warning",
        "Vertex data repaired",
        "An attribute held numbers that are not finite.",
        "Look for degenerate faces or UVs.",
    ),
    Code(
        "color-set-ignored",
        "info",
        "Extra vertex colours not drawn",
        "Only the first set of vertex colours is drawn. An export keeps them all.",
        "Put the set you want to see first.",
    ),
    Code(
        "copies-dropped",
        "error",
        "Instances left out",
        "A node's instances are damaged, so its mesh is drawn once.",
        "Export again.",
    ),
    Code(
        "faces-dropped",
        "error",
        "Faces left out",
        "Faces are incomplete, or name missing or non-finite vertices.",
        "Clean up the mesh.",
    ),
    Code(
        "facet-count-wrong",
        "warning",
        "Face count is wrong",
        "The header of a binary STL file counts more or fewer facets than the file holds. All are shown.",
        "If faces are missing, copy it again.",
    ),
    Code(
        "freeform-dropped",
        "error",
        "Free-form surfaces left out",
        "An OBJ file has free-form curves or surfaces, which are not drawn.",
        "Export them as polygons.",
    ),
    Code(
        "geometry-unsupported",
        "warning",
        "Curves and patches not drawn",
        "NURBS, patches and curves are not drawn.",
        "Convert them to polygons.",
    ),
    Code(
        "in-betweens-repaired",
        "warning",
        "In-between shapes respaced",
        "The in-between shapes of a morph have weights that are zero, equal or not finite, so they are spaced evenly.",
        "Give each its own weight.",
    ),
    Code(
        "mesh-missing", "error", "Mesh not found", "A node places a mesh that the file does not have.", "Export again."
    ),
    Code(
        "morph-attribute-ignored",
        "info",
        "Morph's colours or UVs stay still",
        "A morph target changes colours or a later UV set, which stay still.",
        "Nothing.",
    ),
    Code(
        "morph-dropped",
        "error",
        "Morph left out",
        "A morph target does not fit its mesh.",
        "Apply modifiers that change the vertex count.",
    ),
    Code(
        "morph-weights-ignored",
        "warning",
        "Morph weights not used",
        "A node's morph weights are unusable; the mesh's are used.",
        "Export again.",
    ),
    Code("normals-rebuilt", "warning", "Normals rebuilt", "Normals were zero or not finite.", "Recalculate normals."),
    Code(
        "part-dropped",
        "error",
        "Part of a mesh left out",
        "Part of a mesh could not be read.",
        "Export or copy the file again.",
    ),
    Code(
        "positions-missing",
        "warning",
        "Mesh part has no vertices",
        "A primitive has no positions, so is not drawn.",
        "Remove it.",
    ),
    Code(
        "solid-not-closed",
        "warning",
        "File may be cut short",
        "An ASCII STL file has no `endsolid`, so it may be cut short.",
        "If faces are missing, copy it again.",
    ),
    Code(
        "tangents-generated",
        "info",
        "Tangents generated",
        "A normal map needed tangents that the mesh lacks.",
        "Export tangents to match the bake exactly.",
    ),
    Code(
        "triangles-degenerate",
        "warning",
        "Triangles without area",
        "Check: triangles have no area, and no morph opens them. The value is how many.",
        "Merge vertices by distance, and delete the faces that are left without area.",
        window_advice="Click Fix to remove them, or merge vertices by distance in the source.",
        graded="warning past 2% of a model, else info",
    ),
    Code(
        "uv-set-ignored",
        "info",
        "Extra UV sets not drawn",
        "Only two UV sets are drawn. An export keeps them all.",
        "Nothing, unless a texture uses it.",
    ),
    Code(
        "vertex-cache-ignored",
        "warning",
        "Vertex cache not played",
        "An FBX vertex cache, or a USD mesh whose faces change over time, is not played.",
        "Export a skin or blend shapes.",
    ),
)

TOPIC = Topic("Meshes", _CODES)
