import math

SETTINGS = [
    {"ask": ["*"], "draw": {"difficulty": "hard"}},
    {"draw": {"difficulty": "easy", "goal": "rounding"}, "conventions": {"biases": False}},
]


def expected(data, conventions):
    """Sizes come from listing every place where a window fits, and the receptive field from the pixels read."""
    shape, parts = data["input"], {"parameters": 0}
    for number, layer in enumerate(data["layers"], 1):
        arrays = []
        if layer["type"] == "dense":
            arrays, shape = [(layer["units"], *shape), (layer["units"],)], [layer["units"]]
        elif layer["type"] == "flatten":
            shape = [math.prod(shape)]
        else:
            size, padding = layer["size"], layer["padding"]
            starts = (range(-padding, side + padding, layer["stride"]) for side in shape[:2])
            sides = [sum(at + size <= side + padding for at in each) for each, side in zip(starts, shape, strict=False)]
            if layer["type"] == "conv":
                arrays = [(layer["filters"], size, size, shape[2]), (layer["filters"],)]
            shape = [*sides, layer.get("filters", shape[2])]
        count = sum(map(math.prod, arrays if conventions["biases"] else arrays[:1]))
        parts |= {f"shape.{number}": shape, f"parameters.{number}": count, "parameters": parts["parameters"] + count}
    read = {0}
    for layer in reversed([each for each in data["layers"] if "stride" in each]):
        read = {at * layer["stride"] + offset for at in read for offset in range(layer["size"])}
    return parts | {"field": max(read) + 1}


def _as_shape(sides):
    return " x ".join(f"{side:g}" for side in sides)


def work(data, conventions, student):
    shape, counts, field, gap = data["input"], [], 1, 1
    bias = conventions["biases"] and not student.believes("no-bias")
    for number, layer in enumerate(data["layers"], 1):
        if layer["type"] == "dense":
            inputs = shape[-1] if student.believes("not-flattened") else math.prod(shape)
            count, shape = inputs * layer["units"] + bias * layer["units"], [layer["units"]]
        elif layer["type"] == "flatten":
            count, shape = 0, [math.prod(shape)]
        else:
            size, stride, channels = layer["size"], layer["stride"], shape[2]
            if layer["type"] == "conv":
                count = layer["filters"] * (size * size * (1 if student.believes("no-channels") else channels) + bias)
            else:
                count = size * size * channels * student.believes("pool-weights")
            added = layer["padding"] * (1 if student.believes("padded-once") else 2)
            whole = math.ceil if student.believes("rounded-up") else math.floor
            first = not student.believes("no-first-window")
            sides = [whole((side + added - size) / stride) + first for side in shape[:2]]
            shape = [*sides, layer.get("filters", channels)]
            field, gap = field + (size - 1) * gap, 1 if student.believes("no-strides") else gap * stride
        shape = student.write(f"shape.{number}", shape, text=_as_shape)
        counts.append(student.write(f"parameters.{number}", count))
    student.write("parameters", sum(counts))
    student.write("field", field)
