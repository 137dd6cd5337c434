"""Writes a small assembly of blocks as STEP."""

from collections.abc import Sequence
from itertools import product

Point = Sequence[float]

# Corners are numbered by their bits, with x highest. Each loop runs anticlockwise from outside.
SIDES = {
    (-1, 0, 0): (0, 1, 3, 2),
    (1, 0, 0): (4, 6, 7, 5),
    (0, -1, 0): (0, 4, 5, 1),
    (0, 1, 0): (2, 3, 7, 6),
    (0, 0, -1): (0, 2, 6, 4),
    (0, 0, 1): (1, 5, 7, 3),
}
TRIANGLES = [half for a, b, c, d in SIDES.values() for half in ((a, b, c), (a, c, d))]


def corners(*size: float) -> list[tuple[float, ...]]:
    return list(product(*((0.0, length) for length in size)))


class Step:
    def __init__(self, prefix: str) -> None:
        self.lines: list[str] = []
        length = self.add(f"(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.{prefix}.,.METRE.))")
        angle = self.add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
        self.space = self.add(
            f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))"
            "REPRESENTATION_CONTEXT('',''))"
        )
        self.application = self.add("APPLICATION_CONTEXT('automotive design')")
        self.origin = self.frame((0, 0, 0))

    def add(self, entity: str) -> str:
        self.lines.append(f"#{len(self.lines) + 1}={entity};")
        return f"#{len(self.lines)}"

    def triple(self, kind: str, numbers: Point) -> str:
        return self.add(f"{kind}('',({','.join(str(float(it)) for it in numbers)}))")

    def frame(self, at: Point, z: Point = (0, 0, 1), x: Point = (1, 0, 0)) -> str:
        axes = f"{self.triple('DIRECTION', z)},{self.triple('DIRECTION', x)}"
        return self.add(f"AXIS2_PLACEMENT_3D('',{self.triple('CARTESIAN_POINT', at)},{axes})")

    def product(self, name: str, kind: str, items: str) -> tuple[str, str]:
        shape = self.add(f"{kind}('',({self.origin},{items}),{self.space})")
        context = self.add(f"PRODUCT_CONTEXT('',{self.application},'mechanical')")
        thing = self.add(f"PRODUCT('{name}','{name}','',({context}))")
        version = self.add(f"PRODUCT_DEFINITION_FORMATION('','',{thing})")
        stage = self.add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{self.application},'')")
        definition = self.add(f"PRODUCT_DEFINITION('','',{version},{stage})")
        of = self.add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        self.add(f"SHAPE_DEFINITION_REPRESENTATION({of},{shape})")
        return definition, shape

    def block(self, name: str, *size: float, color: Point = ()) -> tuple[str, str]:
        at, faces = corners(*size), []
        points = [self.triple("CARTESIAN_POINT", it) for it in at]
        for (x, y, z), side in SIDES.items():
            loop = self.add(f"POLY_LOOP('',({','.join(points[it] for it in side)}))")
            bound = self.add(f"FACE_OUTER_BOUND('',{loop},.T.)")
            plane = self.add(f"PLANE('',{self.frame(at[side[0]], (x, y, z), (z, x, y))})")
            faces.append(self.add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
        shell = self.add(f"CLOSED_SHELL('',({','.join(faces)}))")
        solid = self.add(f"FACETED_BREP('',{shell})")
        if color:
            self.paint(solid, color)
        return self.product(name, "FACETED_BREP_SHAPE_REPRESENTATION", solid)

    def paint(self, solid: str, color: Point) -> None:
        style = self.add(f"COLOUR_RGB('',{','.join(map(str, color))})")
        for wrapper in [
            "FILL_AREA_STYLE_COLOUR('',@)",
            "FILL_AREA_STYLE('',(@))",
            "SURFACE_STYLE_FILL_AREA(@)",
            "SURFACE_SIDE_STYLE('',(@))",
            "SURFACE_STYLE_USAGE(.BOTH.,@)",
            "PRESENTATION_STYLE_ASSIGNMENT((@))",
            f"STYLED_ITEM('',(@),{solid})",
            f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',(@),{self.space})",
        ]:
            style = self.add(wrapper.replace("@", style))

    def assemble(self, name: str, parts: dict[str, tuple[str, str]]) -> None:
        """`parts` has each by the frame that it stands in."""
        whole, whole_shape = self.product(name, "SHAPE_REPRESENTATION", ",".join(parts))
        for frame, (part, shape) in parts.items():
            use = self.add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('{frame}','','',{whole},{part},$)")
            of = self.add(f"PRODUCT_DEFINITION_SHAPE('','',{use})")
            move = self.add(f"ITEM_DEFINED_TRANSFORMATION('','',{self.origin},{frame})")
            relation = self.add(
                f"(REPRESENTATION_RELATIONSHIP('','',{shape},{whole_shape})"
                f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({move})"
                "SHAPE_REPRESENTATION_RELATIONSHIP())"
            )
            self.add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{of})")

    def text(self) -> str:
        header = (
            "FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');"
            "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));"
        )
        sections = ["HEADER;", header, "ENDSEC;", "DATA;", *self.lines, "ENDSEC;"]
        return "\n".join(["ISO-10303-21;", *sections, "END-ISO-10303-21;", ""])


def bracket(prefix: str = "MILLI") -> str:
    """A base of 40 x 20 x 5, and on it a post of 4 x 6 x 25 that is turned a quarter about z."""
    step = Step(prefix)
    parts = {
        step.frame((0, 0, 0)): step.block("base", 40, 20, 5),
        step.frame((10, 2, 5), x=(0, 1, 0)): step.block("post & <pin>", 4, 6, 25),
    }
    step.assemble("bracket", parts)
    return step.text()
