import pytest

from ingest.sources.datastage.expressions import parse_expression


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a.X[1, Len(a.Y)] : 'a.Z' : \"it's a.W\"", "a.X a.Y"),
        ("if a.X then b else IF c Then d Else e", "a.X b c d e"),
        ("1 + If a.X # 2 Then -a.Y ** 2 Else .5e3", "a.X a.Y"),
        ("Not(IsNull(a.X)) And a.Y Matches '3N' Or @INROWNUM GT Set.member", "a.X a.Y Set.member"),
        ("a.X /* a.Y */ : $ENV_NAME ;* a.Z", "a.X $ENV_NAME"),
        ("list<1,2> : #Param# : Trim(a.X)[3]", "list a.X"),
        ("A not like 'x' and B between 1 and C or D is not null or E = true", "A B C D E"),
        ("a.Größe<3", "a.Größe"),
        ("If a Then 1 Else " * 3000 + "b", "a b"),
    ],
    ids=range(9),
)
def test_it_finds_exactly_the_names_in_use(text, names):
    expression = parse_expression(text)
    assert (expression.problem, expression.names) == ("", tuple(names.split()))


def test_concatenation_binds_between_arithmetic_and_comparison():
    tree = parse_expression("a : b + c = d").tree
    assert [tree.text, tree.operands[0].text, tree.operands[0].operands[1].text] == ["=", ":", "+"]


@pytest.mark.parametrize(
    "text", ["", "a +", "Trim(a", "If a Else b", "'open", "a b", "a not", "(" * 5000], ids=range(8)
)
def test_what_does_not_parse_says_so(text):
    assert parse_expression(text).problem
