"""TOML laid out as a person would write it."""

from typing import Any

import tomli_w


def _toml_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml_value, value))}]"
    if isinstance(value, dict):
        return f"{{ {', '.join(toml_line(name, each, wrap=False).strip() for name, each in value.items())} }}"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").strip()


def toml_line(name: str, value: Any, wrap: bool = True) -> str:
    """Write `name = value`, with a long table's rows one to a line. `tomli_w` would give every cell its own."""
    text = _toml_value(value)
    if wrap and isinstance(value, list) and len(text) > 100:
        text = "[\n" + "".join(f"  {_toml_value(row)},\n" for row in value) + "]"
    return tomli_w.dumps({name: 0}).removesuffix("0\n") + text + "\n"
