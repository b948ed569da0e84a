"""Torch modules. Nothing here sees a Doc."""

from ..errors import require_torch

require_torch()
