"""Read one line of handwriting with PP-OCR's recogniser, on this machine. It is the `handwriting` extra."""

import os
import string
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from autograder.release.scans.reading.ink import Shades

_MODEL = "models/PP-OCRv6_rec_small.onnx"  # in rapidocr's wheel. Its code, which can download models, is never run.
_HEIGHT, _WIDEST = 48, 960
_ANY = string.ascii_letters + string.digits + " .,-+*/^=<>()[]{}@_|%:;'"
# What the model may call a character, where the alphabet has only the one.
_LOOKALIKES = {"0": "Oo〇", "1": "lI|", ".": ",·。，、", "-": "−–—一_"}


class Recognised(NamedTuple):
    text: str
    confidence: float  # of its least likely character, against all that the model knows, in the alphabet or not


def reads_handwriting() -> bool:
    """Whether the extra is installed. Without it, a person types each written answer from its picture."""
    return find_spec("onnxruntime") is not None and find_spec("rapidocr") is not None


def recognise(line: Shades, alphabet: str, *, height: int = 34, stretch: float = 1) -> Recognised:
    """Read ink that is cut to its bounds. It is shown to the model so many pixels high, and that much wider."""
    rows, columns = line.shape
    scale = min(height / max(rows, 12), _WIDEST / columns / stretch)
    size = max(1, round(columns * scale * stretch)), max(1, round(rows * scale))
    shown = Image.new("L", (max(size[0] + 24, _HEIGHT), _HEIGHT), 255)
    writing = Image.fromarray((255 - 255 * line.clip(0, 1)).astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)
    shown.paste(writing, ((shown.width - size[0]) // 2, (_HEIGHT - size[1]) // 2))
    planes = np.broadcast_to(np.asarray(shown, np.float32) / 127.5 - 1, (1, 3, _HEIGHT, shown.width))
    steps = _model().run(None, {"x": np.ascontiguousarray(planes)})[0][0]
    letters = alphabet or _ANY
    chances = np.column_stack([steps[:, each].sum(axis=1) for each in _classes(letters)])
    # Where the model sees a character that is not in the alphabet, the nearest one stands in, with little confidence.
    picks = np.where(chances[:, 0] > 0.5, 0, chances[:, 1:].argmax(axis=1) + 1)
    text, confidence = "", 1.0
    for pick, run in groupby(range(len(picks)), picks.__getitem__):
        if pick:
            text += letters[pick - 1]
            confidence = min(confidence, float(chances[list(run), pick].max()))
    return Recognised(text.strip(), confidence if text else 0)


@cache
def _classes(letters: str) -> list[NDArray[np.intp]]:
    """The model's outputs that stand for no character, and then those for each letter."""
    known = ["", *_model().get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    number = {character: at for at, character in enumerate(known)}
    groups = [["", *{" "} - set(letters)]]
    groups += [[each, *(like for like in _LOOKALIKES.get(each, "") if like not in letters)] for each in letters]
    return [np.array([number[each] for each in group if each in number], np.intp) for group in groups]


@cache
def _model() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or onnxruntime reports to its maker, from the moment that it loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options, package = onnxruntime.SessionOptions(), find_spec("rapidocr")
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # pages are shared out among processes
    options.enable_mem_pattern, options.log_severity_level = False, 3  # a plan would be kept for every width
    assert package and package.origin
    return onnxruntime.InferenceSession(Path(package.origin).parent / _MODEL, options, ["CPUExecutionProvider"])
