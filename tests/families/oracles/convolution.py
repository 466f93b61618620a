import numpy as np
from scipy.signal import convolve2d, correlate2d

from tests.families.oracles import floats
from tests.families.oracles.student import dot, each_entry, entries, mean, numbers

SETTINGS = [
    {"draw": {"difficulty": "easy"}},
    {"draw": {"difficulty": "hard"}, "conventions": {"flip": True}},
    {"draw": {"goal": "stride"}, "conventions": {"pooling": "average"}},
]


def expected(data, conventions):
    slide, stride = convolve2d if conventions["flip"] else correlate2d, data["stride"]
    whole = slide(np.pad(floats(data["image"]), data["padding"]), floats(data["kernel"]), mode="valid")
    parts = {"output": whole[::stride, ::stride] + floats(data["bias"])}
    parts["activated"] = parts["output"].clip(0) if data["activation"] == "relu" else parts["output"]
    if pool := data.get("pool"):
        windows = np.lib.stride_tricks.sliding_window_view(parts["activated"], (pool["size"],) * 2)
        join = np.max if conventions["pooling"] == "max" else np.mean
        parts["pooled"] = join(windows[:: pool["stride"], :: pool["stride"]], axis=(2, 3))
    return parts


def _slid(grid, height, width, stride, moved, join):
    """The student knows how many places there are from `stride`, and moves the window by `moved`."""
    rows, columns = (len(grid) - height) // stride + 1, (len(grid[0]) - width) // stride + 1
    return [
        [
            join([grid[i * moved + a][j * moved + b] for a in range(height) for b in range(width)])
            for j in range(columns)
        ]
        for i in range(rows)
    ]


def work(data, conventions, student):
    kernel, padding, stride = np.array(numbers(data["kernel"])), data["padding"], data["stride"]
    if conventions["flip"] != student.believes("not-flipped" if conventions["flip"] else "flipped"):
        kernel = np.rot90(kernel, 2)
    weights = entries((kernel.T if student.believes("transposed") else kernel).tolist())
    image = np.pad(numbers(data["image"]), (0, 2 * padding) if student.believes("one-sided-padding") else padding)
    bias = 0 if student.believes("no-bias") else numbers(data["bias"])
    moved = 1 if student.believes("unit-stride") else stride
    grid = student.write(
        "output", _slid(image.tolist(), *kernel.shape, stride, moved, lambda w: dot(w, weights) + bias)
    )
    if data["activation"] == "relu":
        grid = student.write(
            "activated", each_entry(abs if student.believes("absolute") else lambda z: max(z, 0), grid)
        )
    if pool := data.get("pool"):
        is_max = conventions["pooling"] == "max"
        join = max if is_max != student.believes("mean-for-max" if is_max else "max-for-mean") else mean
        if student.believes("magnitude"):
            join = lambda window: max(window, key=lambda z: (abs(z), z))  # noqa: E731
        moved = 1 if student.believes("pool-stride") else pool["stride"]
        student.write("pooled", _slid(grid, pool["size"], pool["size"], pool["stride"], moved, join))
