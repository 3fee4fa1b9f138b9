"""Finding codes about materials, lights, cameras and effects."""

from viewer.model.codes.code import Code, Topic

_CODES = (
    Code(
        "ambient-light-ignored",
        "info",
        "Ambient light not used",
        "An ambient light does not shine; the environment stands in.",
        "Nothing.",
    ),
    Code(
        "anisotropy-ignored",
        "info",
        "Stretched highlight drawn round",
        "An FBX highlight is drawn round, not stretched.",
        "Nothing.",
    ),
    Code("camera-dropped", "error", "Camera left out", "A camera could not be read.", "Export again."),
    Code(
        "camera-missing",
        "error",
        "Camera not found",
        "A node places a camera that the file does not have.",
        "Export again.",
    ),
    Code(
        "camera-repaired",
        "warning",
        "Camera repaired",
        "A camera has an impossible value; the default is used.",
        "Correct the camera.",
    ),
    Code(
        "deformer-dropped",
        "warning",
        "Mesh does not sway",
        "A swaying mesh has unusable constraints, and stays at rest.",
        "Give it one finite constraint for each vertex.",
    ),
    Code(
        "deformer-repaired",
        "warning",
        "Sway repaired",
        "A swaying mesh's displacement, tightness or period is not finite; the default is used.",
        "Correct the value.",
    ),
    Code(
        "emitter-missing",
        "error",
        "Emitter not found",
        "A node places an emitter that the file does not have.",
        "Export again.",
    ),
    Code(
        "emitter-repaired",
        "warning",
        "Emitter repaired",
        "An emitter has an impossible value; the default is used.",
        "Correct the emitter.",
    ),
    Code(
        "image-map-ignored",
        "info",
        "Image map not drawn",
        "An LWO2 image map is projected, drives something other than colour, or is not the first; or an MTL map is "
        "of a kind that is not drawn.",
        "Bake it into one colour map by UV.",
    ),
    Code(
        "iridescence-ignored",
        "info",
        "Iridescence not drawn",
        "An FBX material is drawn without its thin film.",
        "Nothing.",
    ),
    Code(
        "level-repaired",
        "warning",
        "Detail levels out of order",
        "A detail level starts nearer than the one before it.",
        "Put the distances in rising order.",
    ),
    Code(
        "light-approximated",
        "info",
        "Light drawn as a point",
        "An area or volume light is drawn as a point.",
        "Nothing.",
    ),
    Code("light-dropped", "error", "Light left out", "A light could not be read.", "Export again."),
    Code(
        "light-missing",
        "error",
        "Light not found",
        "A node places a light that the file does not have.",
        "Export again.",
    ),
    Code(
        "light-repaired",
        "warning",
        "Light repaired",
        "A light has an impossible value; the default is used.",
        "Correct the light.",
    ),
    Code(
        "lights-left-out",
        "warning",
        "Too many lights",
        "A picture takes 32 lights, so the faintest do not shine. Found when the model is drawn.",
        "Remove or merge lights.",
    ),
    Code(
        "maps-left-out",
        "warning",
        "Too many maps in a material",
        "A material is drawn with at most 13 maps, so the subtlest are left out. Found when the model is drawn.",
        "Replace plain maps with numbers, or turn off a layer.",
    ),
    Code(
        "material-approximated",
        "info",
        "Material simplified",
        "A material is drawn more simply than in its tool: without a bump, reflection or other map, without "
        "subsurface scattering, with only the base of a layered texture, or solid where COLLADA says invisible.",
        "Bake it to plain maps.",
    ),
    Code(
        "material-missing",
        "warning",
        "Material not found",
        "A part names a material that does not exist, or an MTL library was not found.",
        "Assign one, or put the library beside the model.",
    ),
    Code(
        "material-repaired",
        "warning",
        "Material repaired",
        "A material has an impossible value; the default is used.",
        "Correct the material.",
    ),
    Code(
        "uv-set-unsupported",
        "warning",
        "Texture uses another UV set",
        "A texture wants a third or later UV set, and gets the first.",
        "Move it to one of the first two.",
    ),
)

TOPIC = Topic("Materials, lights and cameras", _CODES)
