"""TeX's names for mathematical characters."""


def pairs(listed: str) -> dict[str, str]:
    words = listed.split()
    return dict(zip(words[::2], words[1::2], strict=True))


ORDINARY = pairs("""
    alpha α beta β gamma γ delta δ varepsilon ε epsilon ϵ zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ
    mu μ nu ν xi ξ pi π rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ varphi φ phi ϕ chi χ psi ψ omega ω
    Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
    infty ∞ partial ∂ nabla ∇ sum ∑ prod ∏ int ∫ surd √ ell ℓ emptyset ∅ varnothing ∅ forall ∀ exists ∃ neg ¬
    top ⊤ bot ⊥ angle ∠ langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ Vert ‖ lVert ‖ rVert ‖ cdots ⋯ vdots ⋮
    ldots … dots … checkmark ✓ square □ blacksquare ■ triangle △ blacktriangle ▲ bigstar ★ bigcirc ○ lozenge ◊
    heartsuit ♡ spadesuit ♠ clubsuit ♣ diamondsuit ♢ cdot ⋅ circ ∘ bullet ∙ ast ∗ star ⋆ pm ± mp ∓
""")
SPACED = pairs("""
    le ≤ leq ≤ leqslant ⩽ ge ≥ geq ≥ geqslant ⩾ ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ simeq ≃ propto ∝ ll ≪ gg ≫
    in ∈ notin ∉ subset ⊂ subseteq ⊆ supset ⊃ supseteq ⊇ cup ∪ cap ∩ setminus ∖ wedge ∧ land ∧ vee ∨ lor ∨
    oplus ⊕ otimes ⊗ odot ⊙ times × div ÷ to → rightarrow → leftarrow ← gets ← leftrightarrow ↔ mapsto ↦
    Rightarrow ⇒ implies ⇒ Leftarrow ⇐ Leftrightarrow ⇔ iff ⇔ uparrow ↑ downarrow ↓ mid ∣ parallel ∥ perp ⟂
""")
SUPERSCRIPTS = dict(zip("0123456789+−=()niT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀ", strict=True))
SUBSCRIPTS = dict(zip("0123456789+−=()aeijkmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₘₙₚₜₓ", strict=True))
BLACKBOARD = dict(zip("RNZQCPE", "ℝℕℤℚℂℙ𝔼", strict=True))
