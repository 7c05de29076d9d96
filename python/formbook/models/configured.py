"""Settings that follow scikit-learn's habits."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self, cast

from formbook.errors import unknown
from formbook.models.parameters import Parameter, Value


@dataclass(kw_only=True, eq=False, repr=False)
class Configured:
    """Something whose dataclass fields are settings, each declared with ``parameter``."""

    def __repr__(self) -> str:
        declared = self.parameters()
        changed = (
            f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self.get_params().items()
            if value != declared[name].default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """The declaration of each setting."""
        return _declared(cast(type, cls))

    @classmethod
    def check_setting(cls, name: str, value: object) -> Value:
        """One setting as a plain value, or an ``InputError``."""
        if name not in cls.parameters():
            raise unknown(f"{cls.__name__} setting", name, cls.parameters())
        return cls.parameters()[name].checked(name, value)

    def settings(self) -> dict[str, Value]:
        """Every setting, checked and as a plain value."""
        return {name: self.check_setting(name, getattr(self, name)) for name in self.parameters()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every setting, as it was given."""
        return {name: getattr(self, name) for name in self.parameters()}

    def set_params(self, **settings: Any) -> Self:
        """Change settings. They take effect at the next ``fit``."""
        for name, value in settings.items():
            self.check_setting(name, value)
        vars(self).update(settings)
        return self

    def clone(self, **changes: Any) -> Self:
        """An unfitted model with the same settings, but for the changes."""
        return type(self)(**self.get_params()).set_params(**changes)


@cache
def _declared(model_class: type) -> dict[str, Parameter]:
    return {field.name: field.metadata["parameter"] for field in fields(model_class)}
