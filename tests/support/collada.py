"""Small COLLADA documents, written out in full."""


def source(identifier, values, stride=1):
    if isinstance(values, str):
        return f'<source id="{identifier}"><Name_array>{values}</Name_array></source>'
    return (
        f'<source id="{identifier}"><float_array>{" ".join(map(str, values))}</float_array><technique_common>'
        f'<accessor count="{len(values) // stride}" stride="{stride}"/></technique_common></source>'
    )


def inputs(**sources):
    return "".join(f'<input semantic="{semantic}" source="#{url}"/>' for semantic, url in sources.items())


def geometry(identifier="g", points=(0, 0, 0, 1, 0, 0, 0, 1, 0), kind="triangles", body="<p>0 1 2</p>"):
    return (
        f'<geometry id="{identifier}"><mesh>{source(f"{identifier}-p", points, 3)}'
        f'<vertices id="{identifier}-v">{inputs(POSITION=f"{identifier}-p")}</vertices>'
        f'<{kind} material="slot">{inputs(VERTEX=f"{identifier}-v")}{body}</{kind}></mesh></geometry>'
    )


def animation(target, times, values, kind="LINEAR", tangents=()):
    """`tangents` are the incoming and the outgoing ones, as pairs of time and value."""
    arrays = source("t", times) + source("o", values, len(values) // len(times)) + source("k", f"{kind} " * len(times))
    given = inputs(INPUT="t", OUTPUT="o", INTERPOLATION="k")
    if tangents:
        arrays += source("in", tangents[0], 2) + source("out", tangents[1], 2)
        given += inputs(IN_TANGENT="in", OUT_TANGENT="out")
    sampler = f'<sampler id="s">{given}</sampler>'
    return f'<animation id="a">{arrays}{sampler}<channel source="#s" target="{target}"/></animation>'


def document(nodes='<node id="n"><instance_geometry url="#g"/></node>', library="", shapes=None, asset=""):
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        '<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">\n'
        f"<asset>{asset}</asset>\n<library_geometries>{shapes or geometry()}</library_geometries>\n{library}\n"
        f'<library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes>\n</COLLADA>\n'
    )
