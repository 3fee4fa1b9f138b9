"""Pictures of models, through OpenGL 3.3 core. The window and `Renderer` share every pass."""

from viewer.gpu.camera import Camera
from viewer.gpu.device.context import GraphicsError
from viewer.gpu.look import Look
from viewer.gpu.renderer import Renderer

__all__ = ["Camera", "GraphicsError", "Look", "Renderer"]
