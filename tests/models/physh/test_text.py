import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.physh.text import plain, rejoin
from models.physh.words import Dictionary

MATHML = (
    '<mml:math xmlns:mml="http://www.w3.org/1998/Math/MathML" > <mml:msub><mml:mi>T</mml:mi>\n'
    "<mml:mi>c</mml:mi></mml:msub><mml:mo>=</mml:mo><mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac>"
    "</mml:math>"
)


@pytest.mark.parametrize(
    ("brought", "clean"),
    [
        (rf"High $T_{{\rm c}} = \frac{{1}}{{2}}$ and high {MATHML}", "High Tc=1/2 and high Tc=1/2"),
        (r"Schr\"{o}dinger's \emph{cat} at 5~K, 3\% \& $\alpha$", "Schrödinger's cat at 5 K, 3% & α"),
        ("<p>H<sub>2</sub>O &amp; <i>ice</i></p><p>More</p>", "H2O & ice More"),
        ("H₂O, $^{48}$Ca", "H2O, 48Ca"),
        ("<math><mmultiscripts><mi>Ca</mi><mprescripts/><none/><mn>48</mn></mmultiscripts></math>", "48Ca"),
        ("<math><semantics><mi>x</mi><annotation encoding='tex'>x</annotation></semantics></math>", "x"),
        ("The eﬀect of ﬁelds on super\u00ad\nﬂuids", "The effect of fields on superfluids"),
        ("Bose–Einstein or Bose--Einstein, ‘so’", "Bose-Einstein or Bose-Einstein, 'so'"),
        ("Abstract: We study", "We study"),
        ("ABSTRACT\nWe study", "We study"),
    ],
)
def test_every_spelling_gives_the_clean_form(brought, clean):
    assert plain(brought) == plain(clean) == clean


@pytest.mark.parametrize("text", ["For T<Tc and B>0, 5% of it", "Abstract algebra in physics", "A<b and c>d"])
def test_plain_text_that_resembles_markup_is_kept(text):
    assert plain(text) == text


@given(
    st.lists(st.sampled_from([*"\\{}$<>&%^_ ", r"\frac", r"\sqrt", r"\"", "<p>", "</p>", "<math>", "&#0;"]))
)
def test_broken_markup_never_costs_the_words_around_it(pieces):
    cleaned = plain(f"before {''.join(pieces)} after")
    assert cleaned.startswith("before") and cleaned.endswith("after")


def test_a_line_end_hyphen_stays_only_in_a_compound():
    known = Dictionary(["super", "fluid", "superfluid", "spin", "orbit"])
    text = plain("A super-\nfluid with spin-\norbit terms in lonsda-\nleite, one- or two-fold")
    assert rejoin(text, known) == "A superfluid with spin-orbit terms in lonsdaleite, one- or two-fold"
