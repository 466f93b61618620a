"""Maths is converted once with blanks for its numbers. Filling them in must give what converting it whole gives."""

from random import Random

from autograder.render.text import mathml

NUMBERS = ("0", "1", "2", "12", "0.5", "3.140", "73730000", "73730001", "007")
PIECES = (
    *("#", "#", "#", "-#", " + ", " ", ",", ".", "x", "{", "}", "(", ")", "^", "_", "%", "{n[0]}"),
    *("x^#", "x_#", "x^{#}_{#}", "x^ #", r"\frac{#}{#}", r"\frac #", r"\frac##", r"\sqrt[#]{#}", r"\overset{#}{#}"),
    *(r"\mathbf{#}", r"\boldsymbol{#}", r"\mathbb{#}", r"\mathcal{#}", r"\mathrm{#}", r"\text{# rows}", r"\log_{#} #"),
    *(
        r"\hspace{#em}",
        r"\hspace{# em}",
        "# in",
        r"\{#\}",
        r"\begin{bmatrix} # & # \\ # & # \end{bmatrix}",
        "#²",
        r"\,#",
    ),
)


def test_filled_in_maths_is_what_a_whole_conversion_gives():
    random, filled_in = Random(0), 0
    for _ in range(1500):
        pattern = "".join(random.choices(PIECES, k=random.randint(1, 4)))
        for _ in range(2):
            tex = "".join(random.choice(NUMBERS) if letter == "#" else letter for letter in pattern)
            assert mathml.mathml(tex) == f"<math>{mathml._converted(tex, False)}</math>", tex
        between = tuple(mathml._NUMBER.split(tex)[::2])
        filled_in += len(between) > 1 and bool(mathml._with_blanks(between, False))
    assert filled_in > 300
