"""Finding codes about nodes and skins."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "avatar-part-dropped",
        "warning",
        "Part of an avatar left out",
        "A VRM expression, the look-at or the block that holds them is damaged, and is left out.",
        "Export the avatar again.",
    ),
    Code(
        "bind-pose-mismatch",
        "warning",
        "Rest pose is not the bind pose",
        "Check: a joint rests away from where its skin was bound to it, by over 1% of the mesh's size. The value is "
        "the distance.",
        "Return the skeleton to its bind pose before export, or bind the mesh again.",
        graded="warning, or info if only posed",
    ),
    Code(
        "constraint-ignored",
        "info",
        "Constraint not applied",
        "An FBX constraint, or a VRM one that is damaged or depends on a loop, is not applied.",
        "Bake it to see it.",
    ),
    Code(
        "influences-dropped",
        "warning",
        "Weakest weights left out",
        "Vertices have more joints than are kept; the weakest go.",
        "Limit the influences per vertex.",
    ),
    Code(
        "influences-over-budget",
        "error",
        "Too many bones on a vertex",
        "Check: vertices have more joints than `--max-influences`. The value is the most on one.",
        "Limit the influences per vertex, then normalise the weights.",
    ),
    Code(
        "joints-over-budget",
        "error",
        "Too many bones on a mesh",
        "Check: one part is weighted to more joints than `--max-joints`. The value is how many.",
        "Split the mesh, or move the weights of small bones to their parents.",
    ),
    Code(
        "node-name-duplicate",
        "warning",
        "Duplicate names",
        "Check: nodes share a name. The value is how many.",
        "Rename them; engines match clips to bones by name.",
        graded="warning among bones, else info",
    ),
    Code(
        "node-shared",
        "warning",
        "Node has two parents",
        "A node has two parents, and stays with the first.",
        "Duplicate the node.",
    ),
    Code(
        "scale-mirrored",
        "warning",
        "Negative scale",
        "Check: a node's rest scale is negative on one axis or all three. The value is their product.",
        "Apply the scale and flip the normals; some engines draw mirrored faces inside out.",
        graded="warning in or above a skeleton, else info",
    ),
    Code(
        "scale-zero",
        "warning",
        "Scale of zero",
        "A scale of zero flattens a node and all below it.",
        "Nothing, if it is meant to hide them.",
        graded="warning, or info in a clip",
    ),
    Code(
        "shear-dropped",
        "warning",
        "Shear lost",
        "An animated node's matrix has shear, which is lost.",
        "Apply uneven scales above it.",
    ),
    Code(
        "skin-dropped",
        "error",
        "Skin left out",
        "A skin's joints or bind matrices are unusable, or it is a second skin on one FBX mesh.",
        "Bind the mesh again.",
    ),
    Code(
        "skin-skipped",
        "error",
        "Mesh cannot use its skin",
        "A mesh cannot use its skin, and is drawn rigid. In Neverwinter Nights it is left out, and the stage and "
        "row are named.",
        "Bind the mesh again.",
    ),
    Code(
        "spring-bone-invalid",
        "warning",
        "Broken spring bone left out",
        "A VRM spring chain or collider is damaged. The chain stays as it is posed, or passes through the collider.",
        "Set it up again, and export the avatar.",
    ),
    Code(
        "transform-not-finite",
        "warning",
        "Broken transform reset",
        "A transform or bind matrix is not finite, and was reset.",
        "Reset it in the source file.",
    ),
    Code(
        "vertex-unweighted",
        "warning",
        "Vertices without weights",
        "Skinned vertices have no weight.",
        "Paint weights on them.",
    ),
    Code(
        "weights-invalid",
        "warning",
        "Broken weights",
        "Some weights or their joints are unusable.",
        "Clean up the weights.",
    ),
    Code(
        "weights-not-normalized",
        "warning",
        "Weights do not sum to 1",
        "A vertex's weights do not sum to 1.",
        "Normalise the weights.",
    ),
    Code(
        "weights-stray",
        "warning",
        "Stray weights",
        "Check: vertices follow a far bone that their neighbours do not. The value is its greatest weight.",
        "Remove them from that bone's vertex group, and normalise the weights.",
    ),
)

TOPIC = Topic("Nodes and skins", _CODES)
