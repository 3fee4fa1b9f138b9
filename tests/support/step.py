"""A writer of STEP AP214 assemblies of boxes, laid out as SolidWorks does."""

from itertools import product

UNITS = {"mm": ".MILLI.", "cm": ".CENTI.", "m": "$"}


class Step:
    def __init__(self, unit="mm"):
        self.lines = []
        length = self.add(f"( LENGTH_UNIT ( ) NAMED_UNIT ( * ) SI_UNIT ( {UNITS[unit]}, .METRE. ) )")
        angle = self.add("( NAMED_UNIT ( * ) PLANE_ANGLE_UNIT ( ) SI_UNIT ( $, .RADIAN. ) )")
        self.context = self.add(
            f"( GEOMETRIC_REPRESENTATION_CONTEXT ( 3 ) GLOBAL_UNIT_ASSIGNED_CONTEXT ( ( {length}, {angle} ) ) "
            "REPRESENTATION_CONTEXT ( 'NONE', 'WORKSPACE' ) )"
        )
        self.application = self.add("APPLICATION_CONTEXT ( 'automotive_design' )")
        self.origin = self.axes((0, 0, 0))

    def add(self, entity):
        self.lines.append(f"#{len(self.lines) + 1} = {entity} ;")
        return f"#{len(self.lines)}"

    def triple(self, kind, values):
        return self.add(f"{kind} ( 'NONE', ( {', '.join(f'{value:.6f}' for value in values)} ) )")

    def axes(self, point, z=(0, 0, 1), x=(1, 0, 0)):
        parts = self.triple("CARTESIAN_POINT", point), self.triple("DIRECTION", z), self.triple("DIRECTION", x)
        return self.add(f"AXIS2_PLACEMENT_3D ( 'NONE', {', '.join(parts)} )")

    def product(self, name, kind="SHAPE_REPRESENTATION", item=None):
        """Its definition and its shape. Without an item it is an assembly."""
        context = self.add(f"PRODUCT_CONTEXT ( 'NONE', {self.application}, 'mechanical' )")
        made = self.add(f"PRODUCT ( '{name}', '{name}', '', ( {context} ) )")
        version = self.add(f"PRODUCT_DEFINITION_FORMATION_WITH_SPECIFIED_SOURCE ( 'ANY', '', {made}, .NOT_KNOWN. )")
        stage = self.add(f"PRODUCT_DEFINITION_CONTEXT ( 'detailed design', {self.application}, 'design' )")
        definition = self.add(f"PRODUCT_DEFINITION ( 'UNKNOWN', '', {version}, {stage} )")
        shape = self.add(f"{kind} ( '{name}', ( {', '.join(filter(None, [item, self.origin]))} ), {self.context} )")
        owner = self.add(f"PRODUCT_DEFINITION_SHAPE ( 'NONE', 'NONE', {definition} )")
        self.add(f"SHAPE_DEFINITION_REPRESENTATION ( {owner}, {shape} )")
        return definition, shape

    def box(self, name, size, color=None):
        faces = []
        for axis, side in product(range(3), (0, 1)):
            turn = [(0, 0), (1, 0), (1, 1), (0, 1)][:: 1 if side else -1]
            corners = [[(side, u, v)[(i - axis) % 3] * size[i] for i in range(3)] for u, v in turn]
            loop = self.add(f"POLY_LOOP ( '', ( {', '.join(self.triple('CARTESIAN_POINT', c) for c in corners)} ) )")
            bound = self.add(f"FACE_OUTER_BOUND ( '', {loop}, .T. )")
            normal, across = [(i == axis) * (2 * side - 1) for i in range(3)], [i == (axis + 1) % 3 for i in range(3)]
            plane = self.add(f"PLANE ( '', {self.axes(corners[0], normal, across)} )")
            faces.append(self.add(f"FACE_SURFACE ( '', ( {bound} ), {plane}, .T. )"))
        shell = self.add(f"CLOSED_SHELL ( '', ( {', '.join(faces)} ) )")
        solid = self.add(f"FACETED_BREP ( '', {shell} )")
        if color:
            self.paint(solid, color)
        return self.product(name, "FACETED_BREP_SHAPE_REPRESENTATION", solid)

    def paint(self, item, color):
        style = self.add(f"COLOUR_RGB ( '', {', '.join(f'{value:.6f}' for value in color)} )")
        for wrapper in (
            "FILL_AREA_STYLE_COLOUR ( '', {} )",
            "FILL_AREA_STYLE ( '', ( {} ) )",
            "SURFACE_STYLE_FILL_AREA ( {} )",
            "SURFACE_SIDE_STYLE ( '', ( {} ) )",
            "SURFACE_STYLE_USAGE ( .BOTH., {} )",
            "PRESENTATION_STYLE_ASSIGNMENT ( ( {} ) )",
            f"STYLED_ITEM ( 'NONE', ( {{}} ), {item} )",
            f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION ( '', ( {{}} ), {self.context} )",
        ):
            style = self.add(wrapper.format(style))

    def place(self, parent, child, at, name=" "):
        use = self.add(
            f"NEXT_ASSEMBLY_USAGE_OCCURRENCE ( 'NAUO{len(self.lines)}', '{name}', ' ', {parent[0]}, {child[0]}, $ )"
        )
        move = self.add(f"ITEM_DEFINED_TRANSFORMATION ( 'NONE', 'NONE', {self.origin}, {self.axes(at)} )")
        relation = self.add(
            f"( REPRESENTATION_RELATIONSHIP ( 'NONE', 'NONE', {child[1]}, {parent[1]} ) "
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION ( {move} ) SHAPE_REPRESENTATION_RELATIONSHIP ( ) )"
        )
        owner = self.add(f"PRODUCT_DEFINITION_SHAPE ( 'NONE', 'NONE', {use} )")
        self.add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION ( {relation}, {owner} )")

    def text(self):
        header = [
            "FILE_DESCRIPTION ( ( 'STEP AP214' ), '1' );",
            "FILE_NAME ( 'a.STEP', '', ( '' ), ( '' ), '', '', '' );",
            "FILE_SCHEMA ( ( 'AUTOMOTIVE_DESIGN' ) );",
        ]
        lines = ["ISO-10303-21;", "HEADER;", *header, "ENDSEC;", "DATA;", *self.lines, "ENDSEC;", "END-ISO-10303-21;"]
        return "\r\n".join(lines) + "\r\n"


def table(unit="mm", top="Top"):
    """100 by 60 by 45 units: an orange top on a frame of two blue legs and an unpainted rail."""
    step = Step(unit)
    whole, frame, leg = step.product("Table"), step.product("Frame"), step.box("Leg", (5, 60, 40), (0, 0, 1))
    step.place(whole, step.box(top, (100, 60, 5), (1, 0.5, 0)), (0, 0, 40))
    step.place(whole, frame, (10, 0, 0))
    step.place(frame, leg, (0, 0, 0))
    step.place(frame, leg, (75, 0, 0), "Right leg")
    step.place(frame, step.box("Rail", (70, 5, 5)), (5, 25, 10))
    return step
