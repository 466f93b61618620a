import pytest

from autograder.render.mathml import _converted, mathml


@pytest.mark.parametrize(
    "tex",
    [
        r"-\frac{3}{14} \log_2 \frac{3}{14} + 0.25 \cdot (-7) \approx 0.940",
        r"x_1^2 + x^{10}_{2} - x^ 23 + x_ 4",
        r"\frac12 + \frac 34 + \frac{1}23 + \sqrt[3]{27} + \sqrt 16",
        r"\mathbf{1} + \mathbb{1} + \mathrm{12}",
        r"\text{row 3} = 3",
        r"a \hspace{2 em} 1.5 \\[2 pt] 3 in",
        r"\begin{pmatrix} 1 & -2 \\ 3.5 & 4 \end{pmatrix}",
        r"7040101 + 5 + x7040100",
        r"1,000 + .5 + 1. + 1.2.3 + 50\%",
        r"\frac{1}{2",
    ],
)
def test_a_remembered_shape_gives_what_converting_the_formula_does(tex):
    assert mathml(tex) == _converted(tex, "", False)
