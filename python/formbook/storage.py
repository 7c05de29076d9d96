"""Saved models: a zip of JSON and NumPy arrays. ``docs/saving.md`` specifies the format."""

import datetime as dt
import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from importlib.util import find_spec
from pathlib import PurePath
from typing import Any, TypeVar, cast, get_args

import numpy as np

from formbook import _core
from formbook.arrays import Array, factorise, frozen
from formbook.catalogue import MODELS
from formbook.errors import InputError, some
from formbook.games import Games, Origin, from_contents
from formbook.labels import Labels, Sides
from formbook.models.base import Model, as_model
from formbook.models.learned import Convergence, Learned
from formbook.tables import Library
from formbook.writing import PathLike, as_path, replacing

_Record = TypeVar("_Record")

FORMAT = 1
"""Raise it when an earlier release would misread a new file, and keep reading the earlier ones."""

_KIND = "$"
_RECORDS: dict[str, type] = {"learned": Learned, "convergence": Convergence, "origin": Origin}
"""Dataclasses that are stored field by field. A new field needs a default, for earlier files."""

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # To the archive.
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),  # To what it holds.
)


def save(model: Model, path: PathLike) -> None:
    """Write a model, fitted or not, to a file. A fitted model's training games go with it.

    Raises:
        InputError: The file cannot be written, or the model holds something other than data. An
            earlier file at that path is then left as it was.
    """
    encoder = _Encoder()
    documents = {
        "format.json": {"format": FORMAT, "formbook": _core.version},
        "model.json": encoder.encode(as_model(model)),
    }
    # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, document in documents.items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(document, allow_nan=False))
        for name, array in encoder.arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)


def load(path: PathLike) -> Model:
    """Read a model that ``save`` wrote, in this or any earlier release. No code in it is run.

    Raises:
        InputError: The file is missing or damaged, or needs a newer release.
    """
    try:
        file = as_path(path).open("rb")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            header = json.loads(archive.read("format.json"))
            if header["format"] > FORMAT:
                raise _TooNewError(f"format {header['format']}")
            _require(header["format"] >= 1, "its format number is below 1")
            model = json.loads(archive.read("model.json"), object_hook=_Decoder(archive).decode)
            _require(isinstance(model, Model), "it holds no model")
    except _TooNewError as error:
        raise InputError(
            f"{path} needs a newer formbook: it was saved by {header.get('formbook')} and uses "
            f"{error}, which {_core.version} does not have"
        ) from None
    except _DAMAGE as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged, or is not a saved model: {reason}") from error
    return cast(Model, model)


class _TooNewError(Exception):
    """The file is sound, but names something that this release does not know."""


class _Encoder:
    """Turns a model into JSON, and sets its arrays aside."""

    def __init__(self) -> None:
        self.arrays: dict[str, Array] = {}
        self._entry_of: dict[int, str] = {}

    def encode(self, value: object) -> object:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, PurePath):
            value = str(value)
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float) and math.isfinite(value):
            return value
        if isinstance(value, list):
            return value if set(map(type, value)) <= {str} else list(map(self.encode, value))
        if isinstance(value, Mapping) and all(isinstance(k, str) and k != _KIND for k in value):
            return {key: self.encode(item) for key, item in value.items()}
        kind, parts = self._take_apart(value)
        return {_KIND: kind} | {name: self.encode(part) for name, part in parts.items()}

    def _take_apart(self, value: object) -> tuple[str, dict[str, object]]:
        """The kind of something that JSON has no form for, and its parts."""
        match value:
            case np.ndarray():
                return self._array(value)
            case Model() if MODELS.get(value.name) is type(value):
                parts = {"name": value.name, "settings": value.settings()}
                return "model", parts | {"learned": value._learned}
            case Games():
                return "games", _parts_of_games(value)
            case Labels():
                return "labels", {"values": value.values}
            case Mapping():
                return "mapping", {"pairs": [list(pair) for pair in value.items()]}
            case tuple():
                return "tuple", {"items": list(value)}
            case float():
                return "float", {"text": str(value)}
            case dt.date():
                kind = "datetime" if isinstance(value, dt.datetime) else "date"
                return kind, {"text": value.isoformat()}
        return _parts_of_record(value)

    def _array(self, array: Array) -> tuple[str, dict[str, object]]:
        if not array.dtype.hasobject:
            # Models that share their games, as a blend's members do, store them once.
            entry = self._entry_of.setdefault(id(array), f"arrays/{len(self.arrays)}.npy")
            self.arrays[entry] = array
            return "array", {"entry": entry}
        values = array.tolist()
        if set(map(type, values)) <= {str, type(None)} and len(set(values)) < len(values):
            codes, distinct = factorise(array)
            return "objects", {"values": distinct.tolist(), "codes": codes}
        return "objects", {"values": values}


def _parts_of_games(games: Games) -> dict[str, object]:
    contents = games.contents
    sides = {"labels": contents.sides.labels, "a": contents.sides.a, "b": contents.sides.b}
    others = ("columns", "covariates", "extra", "names", "origin")
    return sides | {name: getattr(contents, name) for name in others}


def _parts_of_record(value: Any) -> tuple[str, dict[str, object]]:
    for kind, record in _RECORDS.items():
        if type(value) is record:
            return kind, {field.name: getattr(value, field.name) for field in fields(record)}
    raise InputError(
        f"a {type(value).__name__} cannot be saved, because a saved model holds only data and "
        "formbook's own models; use pickle, and load only pickles that you trust"
    )


class _Decoder:
    """Rebuilds each JSON object once its parts are rebuilt, and checks that they fit together."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[str, Array] = {}
        self._builders: dict[str, Callable[..., object]] = {
            "array": self._array,
            "objects": _objects,
            "labels": _labels,
            "games": _games,
            "model": _model,
            "mapping": lambda pairs: dict(pairs),
            "tuple": lambda items: tuple(items),
            "float": lambda text: float(text),
            "date": lambda text: dt.date.fromisoformat(text),
            "datetime": lambda text: dt.datetime.fromisoformat(text),
        }

    def decode(self, parts: dict[str, Any]) -> object:
        if (kind := parts.pop(_KIND, None)) is None:
            return parts
        if kind in _RECORDS:
            return _construct(_RECORDS[kind], parts)
        if kind not in self._builders:
            raise _TooNewError(f"the part {kind!r}")
        return self._builders[kind](**parts)

    def _array(self, entry: str) -> Array:
        if entry not in self._arrays:
            # Reading the whole entry first has its checksum verified before its header is believed.
            self._arrays[entry] = _array_in(self._archive.read(entry))
        return self._arrays[entry]


def _array_in(stored: bytes) -> Array:
    """A view of the array in a NumPy file, which ``read_array`` would copy."""
    file, npy = io.BytesIO(stored), np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(file)
    _require(not dtype.hasobject, "an array holds pickled objects")
    values = np.frombuffer(stored, dtype, offset=file.tell())
    return frozen(np.require(values.reshape(shape, order="F" if by_column else "C"), None, "A"))


def _objects(values: list[object], codes: Array | None = None) -> Array:
    distinct = np.fromiter(values, object, len(values))
    return distinct if codes is None else distinct[_checked_codes(codes, len(distinct))]


def _labels(values: Array) -> Labels:
    labels = Labels(values)
    are_plain = (
        values.dtype.kind in "iu"
        if labels.are_numbers
        else set(map(type, values.tolist())) <= {str}
    )
    _require(
        are_plain and values.ndim == 1 and labels.are_distinct,
        "its labels are not distinct strings or whole numbers",
    )
    return labels


def _games(
    labels: Labels,
    a: Array,
    b: Array,
    columns: dict[str, Any],
    covariates: dict[str, Array],
    extra: dict[str, Array],
    names: dict[str, str],
    origin: Origin,
) -> Games:
    """The columns pass the same checks as a user's."""
    _require(len(a) == len(b), "its games have sides of different lengths")
    sides = Sides(labels, _checked_codes(a, len(labels)), _checked_codes(b, len(labels)))
    sides.refuse_self_play()
    games = Games(sides, **columns, covariates=covariates, extra=extra, names=names)
    if origin.library not in get_args(Library) or not find_spec(origin.library):
        origin = replace(origin, library="polars")
    return from_contents(replace(games.contents, origin=origin))


def _model(name: str, settings: dict[str, Any], learned: Learned | None) -> Model:
    if name not in MODELS:
        raise _TooNewError(f"the model {name!r}")
    model = _construct(MODELS[name], settings)
    if learned is not None:
        complete = _construct(MODELS[name], learned.settings).settings()
        model._learned = replace(learned, settings=complete)
        _check_fit(model)
    return model


def _construct(record: type[_Record], parts: dict[str, Any]) -> _Record:
    """A dataclass from its fields. One that is newer than the file gets its default."""
    if unknown := parts.keys() - {field.name for field in fields(record)}:  # type: ignore[arg-type]
        raise _TooNewError(f"{some(sorted(unknown))} in a {record.__name__}")
    return record(**parts)


def _check_fit(model: Model) -> None:
    learned = model.learned
    for name, values in learned.by_competitor.items():
        _require(
            values.dtype == np.float64 and len(values) == len(learned.labels),
            f"{name!r} is not a number for each of its {len(learned.labels):,} competitors",
        )
    _require(
        model.skill_.shape == learned.by_competitor["games"].shape == (len(learned.labels),)
        and bool(np.isfinite(model.skill_).all()),
        "its ratings are not one finite number for each competitor",
    )
    everyone = learned.games.contents.sides.recoded(learned.labels).labels
    _require(len(everyone) == len(learned.labels), "its games have competitors without a rating")
    # Only the model knows what else it needs, so it is asked for a forecast.
    forecast = model._forecast(learned.games[-1])[0]
    _require(bool(np.isfinite(forecast[:, :3]).all()), "its forecasts are not numbers")


def _checked_codes(codes: Array, count: int) -> Array:
    _require(
        codes.dtype == np.int32
        and codes.ndim == 1
        and bool(((codes >= 0) & (codes < count)).all()),
        f"it has codes that are not places in a list of {count:,}",
    )
    return codes


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
