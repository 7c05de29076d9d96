"""Every model by name, the lazily loaded ones included. It is for the layers above them all."""

import formbook.ensemble  # noqa: F401
from formbook.registry import MODELS, model_named

__all__ = ["MODELS", "model_named"]
