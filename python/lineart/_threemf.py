"""Writes meshes as 3MF: the one format read that has millimetres, z up, names and instances."""

import io
import operator
import re
import zipfile
from collections.abc import Iterable, Sequence
from itertools import repeat
from xml.sax.saxutils import quoteattr

_SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
_MODEL = "3D/3dmodel.model"
_RELATIONSHIPS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    f'<Relationship Id="model" Target="/{_MODEL}" Type="{_SCHEMAS}/2013/01/3dmodel"/>'
    "</Relationships>"
)

# The id of an object, and the twelve numbers that place it: three axes, then the origin.
Placed = tuple[int, Sequence[float]]
IN_PLACE = (1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)


class ThreeMf:
    """Resources are added one by one, and each method returns the id of its own."""

    def __init__(self) -> None:
        self._resources: list[str] = []

    def palette(self, colors: Iterable[str]) -> int:
        bases = "".join(f'<base name="{color}" displaycolor="{color}"/>' for color in colors)
        return self._add("basematerials", "", bases)

    def mesh(
        self,
        name: str,
        vertices: Iterable[Iterable[float]],
        faces: Iterable[Iterable[int]],
        paints: Iterable[tuple[int, int] | None] = repeat(None),
    ) -> int:
        """A face's paint is the id of a palette, and a place in it."""
        points = "".join(
            f'<vertex x="{float(x)}" y="{float(y)}" z="{float(z)}"/>' for x, y, z in vertices
        )
        corners = (map(operator.index, face) for face in faces)
        colors = (f' pid="{paint[0]}" p1="{paint[1]}"' if paint else "" for paint in paints)
        triangles = "".join(
            f'<triangle v1="{a}" v2="{b}" v3="{c}"{color}/>'
            for (a, b, c), color in zip(corners, colors, strict=False)
        )
        mesh = f"<mesh><vertices>{points}</vertices><triangles>{triangles}</triangles></mesh>"
        return self._add("object", _named(name), mesh)

    def group(self, name: str, parts: Iterable[Placed]) -> int:
        components = f"<components>{_placed('component', parts)}</components>"
        return self._add("object", _named(name), components)

    def pack(self, items: Iterable[Placed]) -> bytes:
        model = (
            f'<model unit="millimeter" xmlns="{_SCHEMAS}/core/2015/02">'
            f"<resources>{''.join(self._resources)}</resources>"
            f"<build>{_placed('item', items)}</build></model>"
        )
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("_rels/.rels", _RELATIONSHIPS)
            archive.writestr(_MODEL, model)
        return file.getvalue()

    def _add(self, tag: str, attributes: str, content: str) -> int:
        number = len(self._resources) + 1
        self._resources.append(f'<{tag} id="{number}"{attributes}>{content}</{tag}>')
        return number


def _named(name: str) -> str:
    # XML has no way to hold control characters.
    return " name=" + quoteattr(re.sub(r"[\x00-\x1f]", " ", name)) if name else ""


def _placed(tag: str, parts: Iterable[Placed]) -> str:
    return "".join(
        f'<{tag} objectid="{number}" transform="{" ".join(map(str, place))}"/>'
        for number, place in parts
    )
