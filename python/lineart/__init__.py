"""Line drawings of 3D models, made by the `lineart` program that is installed with this package."""

from ._drawing import Drawing, render
from ._program import Error, Note

__all__ = ["Drawing", "Error", "Note", "render"]
