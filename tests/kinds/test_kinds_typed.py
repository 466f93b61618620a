"""What students type, and its verdict. In the tables, ¦ separates answers."""

import pytest

from tests.kinds.typed import part, verdict

CASES = []


def cases(made, **texts):
    for expected, table in texts.items():
        for text in table.replace("\n", "¦").split("¦"):
            if text := text.strip():
                CASES.append(pytest.param(made, text, expected, id=f"{made[0].kind}:{text}"))


cases(
    part("number", "-(9/14)*log2(9/14) - (5/14)*log2(5/14)", log_base="2"),
    right=r"""
    0.94 ¦ .940 ¦ +0.940 ¦ 0.9402859586706311 ¦ 9.4E-01 ¦ 94% ¦ 94.03 % ¦ 94 percent ¦ 94\% ¦ ０．９４ ¦ ٠٫٩٤ ¦ 𝟎.𝟗𝟒
    0,94 ¦ 0{,}94 ¦ 0.94bits ¦ 0.94 Bits. ¦ 0.94 (bits) ¦ 0.940 (3 d.p.) ¦ 0.94 to 2 decimal places ¦ 0.940 (approx.)
    0.9402... ¦ 0.9402… ¦ 0.94; ¦ 0.94! ¦ "0.94" ¦ “0.94” ¦ `0.94` ¦ **0.94** ¦ (0.94) ¦ [0.94] ¦ array([0.94])
    ~0.94 ¦ =0.94 ¦ ~= 0.94 ¦ about 0.94 ¦ approx. 0.94 ¦ Answer: 0.94 ¦ The entropy is 0.94 bits. ¦ entropy 0.94
    H(S) ≈ 0.94 ¦ H(Y|X) = 0.94 ¦ I(9, 5) = 0.94 ¦ H([9+, 5-]) = 0.94 ¦ H ~ 0.94 ¦ H(not windy) = 0.94
    0.41 + 0.53 => 0.94 ¦ ans = 0.94
    0.41 + 0.53 → 0.94 ¦ H = 0,41 + 0,53 = 0,94 ¦ p = 9/14, so H = 0.94 ¦ H := 0.94 ¦ 0.94 is the answer
    \(0.94\) ¦ $$0.94$$ ¦ \boxed{0.94} ¦ $H \approx 0.94\,\text{bits}$ ¦ \mathbf{0.94} ¦ $0.94$ bits
    9.4 x 10^-1 ¦ 9.4x10^(-1) ¦ 9.4×10⁻¹ ¦ 9.4\times10^{-1} ¦ 9,4·10^-1 ¦ tensor(0.9403) ¦ Decimal('0.94')
    -9/14*log(9/14) - 5/14*log(5/14) ¦ -9/14 log2(9/14) - 5/14 log2(5/14) ¦ -(9/14)log₂(9/14)−(5/14)log₂(5/14)
    -[9/14 log(9/14) + 5/14 log(5/14)] ¦ -{9/14*log(9/14) + 5/14*log(5/14)} ¦ -(9*ln(9/14) + 5*ln(5/14))/(14*ln 2)
    -\frac{9}{14}\log_2\frac{9}{14}-\frac{5}{14}\log_{2}\left(\frac{5}{14}\right)
    -9/14*np.log2(9/14) - 5/14*math.log(5/14, 2) ¦ log 14 - (9 log 9 + 5 log 5)/14 ¦ LOG2(14) - (9log9 + 5log5)/14
    -0,643*log(0,643) - 0,357*log2(0,357)
    """,
    wrong="0.9 ¦ 1 ¦ 0.652 ¦ 94 ¦ 0.94% ¦ minus 0.94 ¦ 0.94 = 0.5 ¦ -9/14*ln(9/14) - 5/14*ln(5/14)",
    unreadable=r"""
    0.94 or 0.95 ¦ H = 0.5 or H = 0.94 ¦ 0.5, 0.94 ¦ 0.5; 0.94 ¦ 0.5 and 0.94 ¦ 0.5 0.94 ¦ 0.5,0.94 ¦ 0.94 (1)
    H = 0.5, G = 0.94 ¦ 0.5, H = 0.94 ¦ 0.94 ± 0.1 ¦ 0.94 +/- 0.1 ¦ 0.94 +- 0 ¦ +-0.94 ¦ \pm 0.94 ¦ not 0.94
    H != 0.94 ¦ H ≠ 0.94 ¦ < 0.94 ¦ H <= 0.94 ¦ H >= 0.94 ¦ at least 0.94 ¦ 0.9 to 1 ¦ between 0.9 and 1 ¦ maybe 0.94
    0.94 thousand ¦ 0.94k ¦ 0.94 bytes ¦ 0.94 squared ¦ 0.94 + ¦ 0.94 = ¦ 0.94) ¦ 0..94 ¦ 0·94 ¦ 0. 94 ¦ O.94 ¦ 0.94i
    9.4 e-1 ¦ log 9/14 ¦ log 2 (8) ¦ inf ¦ ∞ ¦ ? ¦ - ¦ bits ¦ = ¦ \frac{1} ¦ \sqrt ¦ \input{key} ¦ 0x1F ¦ $0$$94$ ¦ ①
    """,
)
cases(
    part("number", "sqrt(2)/2"),
    right=r"""
    √2/2 ¦ 1/√2 ¦ √(1/2) ¦ √½ ¦ ½√2 ¦ (1/2)sqrt(2) ¦ 1/2 sqrt(2) ¦ 1/2*sqrt 2 ¦ sqrt2/2 ¦ 2^-0.5 ¦ 2^(-½) ¦ 2⁻¹ᐟ²
    \frac{\sqrt2}{2} ¦ \tfrac12\sqrt{2} ¦ 2^{-1/2} ¦ \sqrt[4]{1/4} ¦ 1÷√2 ¦ 1./sqrt(2) ¦ 2.^-.5 ¦ pow(2, -0.5)
    1/||[1, 1]|| ¦ 1/‖(1,1)‖ ¦ 1/np.linalg.norm([1, 1]) ¦ |-1|/sqrt(2) ¦ exp(-ln(2)/2) ¦ e^(-ln(2)/2)
    1/||w|| = 1/sqrt(1² + 1²) ¦ 0.707 units ¦ 0.71
    """,
    wrong="0.7 ¦ 1/(2sqrt(2)) ¦ 2^1/2",
    unreadable="1/2√2 ¦ 1/2(1.414) ¦ 1 / 2 sqrt(2) ¦ 1/2pi ¦ e^2pi ¦ 1/||w|| ¦ sqrt() ¦ sqrt(1, 2, 3) ¦ log(2)",
)
cases(
    part("number", "-7/3"),
    right=r"""
    -2 1/3 ¦ -2⅓ ¦ -2 ⅓ ¦ -2\frac{1}{3} ¦ -⁷⁄₃ ¦ ‐7⁄3 ¦ —7/3 ¦ －７／３ ¦ - 7 / 3 ¦ -2.\overline{3} ¦ Fraction(-7, 3)
    sp.Rational(-7,3) ¦ negative 2.333 ¦ b = −2.33 ¦ b -> -7/3 ¦ -2,33 ¦ min(-7/3, 0) ¦ cbrt(-343/27)
    """,
    unreadable="-2,333 ¦ -2.(3) ¦ -2 4/3 ¦ -7//3 ¦ -7:3 ¦ \xad7/3",
)
cases(
    part("number", "3", log_base="2"),
    right=r"log(8) ¦ \log_28 ¦ np.log(8)/np.log(2) ¦ math.log(8, 2) ¦ np.log10(1000) ¦ 3 bits/symbol",
    wrong="np.log(8)",
)
cases(part("number", "3"), right="log(8)/log(2) ¦ np.log(e^3)", unreadable="log(8) ¦ log(1000)")
cases(part("vector", "[1, 2]"), right=r"[1, 2]T ¦ \binom{1}{2} ¦ [≈1, ≈2] ¦ \begin{bmatrix}1\\[2pt]2\end{bmatrix}")
cases(part("line", "x1 = 3"), right="the line x1 = 3", unreadable="g(x) = x1 - 3")
cases(part("number", "1414"), right="1 414 ¦ 1\u202f414 ¦ 1_414 ¦ 1'414 ¦ 1\\,414 ¦ 1.414,0 ¦ 1414.", wrong="1.414")
cases(part("number", "1414", decimal="point"), right="1,414")
cases(part("number", "1.414", decimal="comma"), right="1,414 ¦ 1.414")
cases(part("number", "1234567"), right="1,234,567 ¦ 1.235e6", wrong="1.23e6", unreadable="1.234.567 ¦ 12,34,567")
cases(part("number", "0", log_base="2"), right="0 ¦ -0 ¦ zero ¦ 0·log 0 ¦ -(0/4)log(0/4) - (4/4)log(4/4) ¦ 1e-16")
cases(part("number", "0"), wrong="0.001")
cases(part("number", "0", cancels=True), right="0.002 ¦ -0.001", wrong="0.0021")
cases(part("number", "6"), right="2·3 ¦ 2×3 ¦ 2 x 3 ¦ 2(3) ¦ (2)(3) ¦ six", unreadable="3! ¦ 2 3 ¦ 2 (3)")
cases(
    part("number", "sqrt(2)", {"exact": True}),
    right="2/sqrt(2) ¦ 2^0.5 ¦ sqrt(8)/2 ¦ sqrt(2) ≈ 1.414",
    wrong="1.414 ¦ 1.4142135623730951 ¦ 665857/470832 ¦ sqrt(3) = 1.414 ¦ sqrt(2) = 5.5",
)
cases(part("number", "2", {"exact": True}), right="sqrt(2)^2 ¦ 2.0 ¦ ln(4)/ln(2)", wrong="2.0000000000001")
cases(
    part("number", "1/4", finished=True),
    right="0.25 ¦ 1/4 ¦ 25% ¦ 2.5e-1 ¦ 2.5*10^-1 ¦ ¼ ¦ 1 - 0.75 = 0.25",
    unreadable="1 - 0.75 ¦ 0.5^2 ¦ sqrt(1/16) ¦ 0.5/2 ¦ (1/2)/2",
)
cases(part("number", "sqrt(2)", {"exact": True}, finished=True), right="sqrt(2)")
cases(
    part("count", "4", {"abs": "1"}),
    right="4 mistakes ¦ four ¦ Four updates. ¦ 4.0 ¦ 2 + 2 ¦ sqrt(2)^4 ¦ mistakes: 4 ¦ 4 in total",
    wrong="5 ¦ 4.001 ¦ none",
    unreadable="4 or 5 ¦ 4+ ¦ several",
)
cases(
    part("vector", "[1/2, -2, 3]"),
    right=r"""
    [.5,-2,3] ¦ 0.5,-2,3 ¦ 0.5 -2 3 ¦ (0.5 -2 3) ¦ [1/2 -2 3] ¦ [0.5; -2; 3] ¦ [0.5 -2 3]' ¦ (½, −2, 3)ᵀ ¦ {0.5, -2, 3}
    ⟨0.5, -2, 3⟩ ¦ ［0.5，－2，3］ ¦ [0.5, -2, 3,] ¦ [0.5, -2, 3]. ¦ 0.5, -2 and 3 ¦ (0,5; -2; 3) ¦ [0.5, 1 - 3, 1 + 2]
    array([ 0.5, -2. ,  3. ]) ¦ [ 0.5 -2.   3. ] ¦ np.array([0.5, -2, 3], dtype=np.float32) ¦ [[0.5] [-2] [3]]
    [[0.5], [-2], [3]] ¦ [[0.5, -2, 3]] ¦ np.array([0.5, -2, 3]).T ¦ c(0.5, -2, 3) ¦ [np.float64(0.5), -2, 3]
    \left(\frac{1}{2}, -2, 3\right)^\top ¦ \begin{pmatrix} \frac12 & -2 & 3 \end{pmatrix}^{T} ¦ \langle .5, -2, 3\rangle
    \left[\begin{array}{c} 0.5 \\ 1 -3 \\ 3 \\ \end{array}\right] ¦ \vec{w} = (0.5, -2, 3) ¦ θ⁽¹⁾ = (0.5, -2, 3)
    [1, -4, 6]/2 ¦ 1/2[1, -4, 6] ¦ 1/2 (1, -4, 6) ¦ [1, 0, 3] - 0.5*[1, 4, 0] ¦ (w1, w2, w3) = (0.5, -2, 3)
    w1 = 0.5, w2 = -2, w3 = 3 ¦ θ₁ = -2; θ₀ = 1/2; θ₂ = 3 ¦ [0.501, -2.001, 3]
    """,
    wrong="[0.5, 2, 3] ¦ [0.5, -2] ¦ [0,5,-2,3] ¦ [0.5 - 2 3]",
    unreadable="""
    0.5 ¦ [0.5, -2, 3 ¦ [0.5,, 3] ¦ [0.5, -2, ...] ¦ [] ¦ [0,5, -2, 3] ¦ [[1, 2], [3, 4]] ¦ [a, b, c] ¦ [1/0, 2, 3]
    [0.5, -2, 3] or [1, 2, 3] ¦ w = [0.5, -2, 3], b = 1 ¦ w1 = 0.5, w1 = -2, w3 = 3
    """,
)
cases(part("vector", "[1, 250]"), right="[1,250] ¦ 1,250 ¦ [1 250]")
cases(part("vector", "[1, 1/2]"), right="[1 1/2] ¦ [1 ½]", unreadable="[1,5 -2] ¦ [1,250; 2]")
cases(part("vector", "[1.5, 2]", decimal="comma"), right="[1,5, 2] ¦ [1,5 2] ¦ [1,500; 2] ¦ [1.5,2] ¦ [1 1/2, 2]")
cases(part("vector", "[1, 2]", decimal="comma"), right="[1,2]")
cases(part("vector", "[5]"), right="5 ¦ [5] ¦ (5,)")
cases(
    part("matrix", "[[4, -1], [0.5, 9]]"),
    right=r"""
    [4, -1; 0.5, 9] ¦ [4 -1; 1/2 9] ¦ [[ 4. -1. ] [ 0.5 9. ]] ¦ ((4, -1), (0.5, 9)) ¦ {{4, -1}, {0.5, 9}}
    [[4,-1][0.5,9]] ¦ 4 -1; 0.5 9 ¦ [4 -1; 0,5 9] ¦ [4 0.5; -1 9]' ¦ K = np.array([[4, -1], [0.5, 9]])
    \begin{bmatrix}4 & -1\\ \frac12 & 9\end{bmatrix} ¦ 0.5*[[8, -2], [1, 18]]
    """,
    wrong="[[4, 0.5], [-1, 9]] ¦ [[4, -1, 0], [0.5, 9, 0]]",
    unreadable="[4, -1, 0.5, 9] ¦ [[4, -1], [9]] ¦ 4",
)
cases(
    part("set", "{1, 2, 5}"),
    right=r"""
    [1, 2, 5] ¦ (5 2 1) ¦ 1 2 5 ¦ 1; 2; 5 ¦ 1, 2, and 5. ¦ 1 & 2 & 5 ¦ x1, x2, x5 ¦ {x_1, x_2, x_5} ¦ x₁ x₂ x₅
    points 1, 2 and 5 ¦ Rows: 1,2,5 ¦ #1, #2, #5 ¦ \{1, 2, 5\} ¦ $\{x^{(1)}, x^{(2)}, x^{(5)}\}$ ¦ S = {1, 1, 2, 5}
    the 1st, 2nd and 5th points ¦ The support vectors are 1, 2 and 5 ¦ 1, 2 and 5 are the support vectors
    set([1, 2, 5]) ¦ array([1, 2, 5]) ¦ P1, P2, P5 ¦ row 1, row 2, row 5
    """,
    wrong="125 ¦ {} ¦ none ¦ ∅ ¦ 1,2",
    unreadable="1, 2 or 5 ¦ 1-2, 5 ¦ 1,2; 5 ¦ {(1, 2), (2, 5)} ¦ all ¦ all but 3 ¦ {1, 2, 5",
)
cases(part("set", "{1/3, 2.5}"), right="{0.333, 5/2} ¦ {0,333; 2,5}", wrong="{0.3, 2.5}")
cases(
    part("set", frozenset("AC"), options=list("ABCD")),
    right="A, C ¦ c a ¦ {A, C} ¦ a and c. ¦ (a), (c) ¦ ['A', 'C'] ¦ AC ¦ A & C ¦ Answer: A, C ¦ a) c)",
    wrong="A ¦ none ¦ {} ¦ A, B, C",
    unreadable="A or C ¦ A, C, E ¦ not B",
)
cases(
    part("set", frozenset(["None", "fast, and cheap", "$$"]), options=["None", "fast", "fast, and cheap", "$", "$$"]),
    right="none, Fast, and cheap, $$ ¦ {$$; None; fast, and cheap}",
    wrong="None ¦ {} ¦ none, fast, $$",
)
cases(
    part("choice", "Wind speed", options=["Outlook", "Wind speed"]),
    right=r"""
    WIND SPEED ¦ wind_speed ¦ windspeed ¦ 'Wind speed'. ¦ “Wind speed” ¦ \text{Wind speed} ¦ best = Wind speed
    split on wind speed ¦ The best attribute is Wind speed. ¦ Wind speed is the best ¦ Ｗｉｎｄ　ｓｐｅｅｄ
    """,
    wrong="outlook",
    unreadable="wind ¦ not Outlook ¦ Outlook, Wind speed ¦ Outlook/Wind speed ¦ Outlook = Wind speed",
)
cases(part("choice", "$$", options=["$", "$$"]), right='$$ ¦ "$$" ¦ $$.', wrong="$", unreadable="$$$ ¦ $$$$")
cases(part("choice", "a", options=["A", "a", "None", "false"]), right="a ¦ (a)", wrong="A ¦ none ¦ FALSE")
cases(
    part("choice", "-1", options=["+1", "-1"]),
    right=r"-1.0 ¦ – 1 ¦ - ¦ Negative ¦ class -1 ¦ y = −1 ¦ $\hat{y} = -1$ ¦ -1 (negative) ¦ sign(-4) = -1",
    wrong="+1 ¦ 1. ¦ the positive class",
    unreadable="0 ¦ -4 ¦ ±1 ¦ -1 (positive) ¦ --1",
)
cases(part("choice", "0", options=["1", "0"]), right="0.0 ¦ negative ¦ class 0", wrong="+1", unreadable="-1")
cases(part("choice", "yes", options=["yes", "no"]), right="Y ¦ True ¦ Yes!", wrong="n ¦ false")
cases(part("choice", "B", options=["A", "B"], aliases={"the second": "B"}), right="The Second ¦ b)")
cases(
    part("line", "2*x1 - 3*x2 + 1 = 0"),
    right=r"""
    3x2 = 2x1 + 1 ¦ 0 = -4X1 + 6X2 - 2 ¦ x2 = (2x1 + 1)/3 ¦ x2 = 2/3x1 + 1/3 ¦ x2 = 0.667x1 + 0.333 ¦ x₂ = ⅔x₁ + ⅓
    x2 = 0.67 x1 + 0.33 ¦ x_{2} = \frac{2}{3}x_{1} + \frac13 ¦ y = (2x + 1)/3 ¦ 2*x(1) - 3*x(2) == -1 ¦ x1 = 1,5x2 - 0,5
    f(x) = 2x1 - 3x2 + 1 = 0 ¦ w·x + b = 0 => 2x1 + -3x2 + 1 = 0 ¦ boundary: 2x1 - 3x2 = -1. ¦ 2e-9x1 - 3e-9x2 = -1e-9
    [2, -3]·[x1, x2] + 1 = 0 ¦ x2 = (2x1 + 1)/3 = 2/3 x1 + 1/3 ¦ (2x1 - 3x2 + 1)/sqrt(13) = 0
    """,
    wrong="2x1 - 3x2 = 1 ¦ 2x1 - 3x2 = 0 ¦ x2 = 0.7x1 + 0.3 ¦ 3x1 - 2x2 + 1 = 0 ¦ 0.001x1 = 0.001",
    unreadable="2x1 - 3x2 + 1 ¦ 2x1 - 3x2 >= -1 ¦ x1*x2 = 1 ¦ x1 = x1 ¦ x3 = 1 ¦ y = 2x1 ¦ x1/0 = 1 ¦ x1 = 1 or x2 = 1",
)
cases(part("line", "x1 + x2 = 3", {"abs": "0.01"}), right="x1 + 1.01x2 = 3", wrong="0.001x1 - 0.001x2 = 0.002")
cases(part("line", "x1 = 2"), right="x1 + 0x2 - 2 = 0 ¦ x = 2", wrong="x1 + 0.01x2 = 2 ¦ x2 = 2")
THETAS = ["theta0", "theta1"]
cases(
    part("expression", "2*theta0 + 22/3*theta1 - 10/3", variables=THETAS),
    right=r"""
    2θ₀ + 7.333θ₁ − 3.333 ¦ 2\theta_0 + \frac{22}{3}\theta_{1} - \frac{10}{3} ¦ (2/3)(3 theta_0 + 11 theta_1 - 5)
    ∂L/∂θ₀ = 2θ0 + 22θ1/3 - 10/3 ¦ 2*theta[0] + 7.33*theta[1] - 3.33 ¦ 2Theta0 + 22/3 Theta1 - 10/3
    """,
    wrong="2θ₀ + 7.3θ₁ − 3.3 ¦ θ0 + 11/3 θ1 - 5/3 ¦ 0 ¦ 2θ0 + 22/3 θ1 - 10/3 + θ0θ1/1000",
    unreadable="2θ + 1 ¦ θ2 ¦ 22/3θ1 ¦ [θ0, θ1] ¦ θ0/0",
)
cases(
    part("expression", "(sign(theta0 + 2*theta1 - 5) + 2*sign(theta0 - 30))/3", variables=THETAS),
    right="0.333 sgn(θ0 + 2θ1 - 5) - 0.667 sign(30 - θ0) ¦ (θ0+2θ1-5)/(3|θ0+2θ1-5|) + 2/3 sign(θ0/3 - 10)",
    wrong="(sign(θ0 + 2θ1 - 5.1) + 2sign(θ0 - 30))/3 ¦ (sign(θ0 + 2θ1 - 5) + 2sign(θ0 - 31))/3 ¦ -1",
)
cases(
    part("expression", "1/(1 + exp(-z))", variables=["z"]),
    right=r"e^z/(1 + e^z) ¦ \frac{1}{1+e^{-z}} ¦ (1 + tanh(z/2))/2 ¦ sigmoid(z)",
    wrong="1/(1 + e^z) ¦ 0.5 + z/4",
)
cases(part("expression", "ln(x^2)", variables=["x"]), right="2 ln x ¦ 2ln|x|", wrong="ln(x)^2")
cases(part("expression", "exp(-x^2)/10000", variables=["x"]), wrong="0")
cases(part("expression", "4", variables=["x"]), right="4 ¦ x - x + 4", wrong="4x")


@pytest.mark.parametrize(("made", "text", "expected"), CASES)
def test_verdict(made, text, expected):
    assert verdict(text, *made) == expected


def test_a_matrix_may_have_a_row_to_a_line():
    made = part("matrix", "[[4, -1], [-2, 9]]")
    assert [verdict(text, *made) for text in ("4 -1\r\n-2 9", "[[ 4 -1]\n [-2  9]]")] == ["right", "right"]
