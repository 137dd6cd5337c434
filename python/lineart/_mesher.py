"""Meshes the STEP on standard input, and writes it as 3MF to the file that its argument names.

It is a process of its own, since Open CASCADE prints to standard output, cannot be interrupted,
and may crash on a damaged file.
"""

import json
import re
import struct
import sys
from pathlib import Path
from typing import Any

import cascadio
import numpy as np
from numpy.typing import NDArray

from lineart._threemf import Placed, ThreeMf

# How far a facet may stray from its surface, in millimetres and in radians.
CHORD, ANGLE = 0.01, 0.25
MM_PER_METRE = 1000
TRIANGLES = 4
# What Open CASCADE calls a body that has no name.
UNNAMED = re.compile(r"|COMPOUND|COMPSOLID|SOLID|SHELL|FACE")
COMPONENT_TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}


class Assembly:
    """Open CASCADE's own kind of GLB, which is in metres but keeps the STEP file's axes."""

    def __init__(self, glb: bytes) -> None:
        (length,) = struct.unpack_from("<I", glb, 12)
        self.gltf = json.loads(glb[20 : 20 + length])
        self.binary = glb[28 + length :]
        self.out = ThreeMf()
        self.palette = self.out.palette(map(_color, self.gltf.get("materials", [])))
        self.meshes: dict[int, int] = {}

    def pack(self) -> bytes:
        return self.out.pack([self.node(root, "") for root in self.gltf["scenes"][0]["nodes"]])

    def node(self, index: int, holder: str) -> Placed:
        node = self.gltf["nodes"][index]
        if "mesh" not in node:
            name = node.get("name", "")
            parts = [self.node(child, name) for child in node.get("children", [])]
            return self.out.group(name, parts), _placement(node)
        if node["mesh"] not in self.meshes:
            self.meshes[node["mesh"]] = self.mesh(self.gltf["meshes"][node["mesh"]], holder)
        return self.meshes[node["mesh"]], _placement(node)

    def mesh(self, mesh: dict[str, Any], holder: str) -> int:
        """It has its product's name, where its node often has a serial number."""
        name = mesh.get("name", "")
        vertices: list[list[float]] = []
        faces: list[list[int]] = []
        paints: list[tuple[int, int] | None] = []
        for piece in mesh["primitives"]:
            if piece.get("mode", TRIANGLES) != TRIANGLES:
                continue
            corners = self.triples(piece["indices"]).astype(np.int64) + len(vertices)
            points = self.triples(piece["attributes"]["POSITION"]).astype(float) * MM_PER_METRE
            faces += corners.tolist()
            vertices += points.tolist()
            paint = (self.palette, piece["material"]) if "material" in piece else None
            paints += [paint] * len(corners)
        return self.out.mesh(holder if UNNAMED.fullmatch(name) else name, vertices, faces, paints)

    def triples(self, index: int) -> NDArray[Any]:
        accessor = self.gltf["accessors"][index]
        view = self.gltf["bufferViews"][accessor["bufferView"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        count = accessor["count"] * (3 if accessor["type"] == "VEC3" else 1)
        kind = COMPONENT_TYPES[accessor["componentType"]]
        return np.frombuffer(self.binary, kind, count, start).reshape(-1, 3)


def _placement(node: dict[str, Any]) -> list[float]:
    if "matrix" in node:
        columns = np.reshape(node["matrix"], (4, 4))[:, :3]
        axes, origin = columns[:3], columns[3]
    else:
        *vector, w = node.get("rotation", (0, 0, 0, 1))
        across = np.cross(vector, np.eye(3))
        axes = np.eye(3) + 2 * (w * across + np.cross(vector, across))
        axes *= np.reshape(node.get("scale", (1, 1, 1)), (3, 1))
        origin = np.array(node.get("translation", (0, 0, 0)))
    return [*axes.ravel().tolist(), *(origin * MM_PER_METRE).tolist()]


def _color(material: dict[str, Any]) -> str:
    *light, alpha = material.get("pbrMetallicRoughness", {}).get("baseColorFactor", (1, 1, 1, 1))
    srgb = [12.92 * x if x <= 0.0031308 else 1.055 * x ** (1 / 2.4) - 0.055 for x in light]
    return "#" + bytes(round(255 * x) for x in [*srgb, alpha]).hex()


def main() -> None:
    glb = cascadio.load(sys.stdin.buffer.read(), tol_linear=CHORD, tol_angular=ANGLE)
    if not glb:
        sys.exit("it is damaged, or holds no shape")
    if b'"meshes"' not in glb:
        sys.exit("it holds no surface")
    Path(sys.argv[1]).write_bytes(Assembly(glb).pack())


if __name__ == "__main__":
    main()
