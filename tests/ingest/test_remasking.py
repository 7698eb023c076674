import pytest

from catalog.models import Claim, Entry
from headwater.sample.dsx_writer import ORACLE, Connection, Job, Parameter, ParameterSet, ParameterType
from ingest.models import Fact
from tests.support.datastage import export


def job(name, password):
    its = Job(name, parameters=[Parameter("db", "(As pre-defined)", ParameterType.SET)])
    table = its.database("T", Connection(ORACLE, "DW", "#db.who#", password), table="T")
    its.link(table, its.file("F", f"/{name}"), "l", ["A"])
    return export(its)


@pytest.mark.parametrize("order", ["set other user", "user set other"])
def test_a_set_member_that_a_job_uses_as_a_password_is_left_nowhere(catalog, order):
    files = {
        "set": export(ParameterSet("db", [Parameter("who", "fin"), Parameter("entry", "opensesame")])),
        "other": job("Other", ""),
        "user": job("User", "#db.entry#"),
    }
    for name in order.split():
        catalog.ingest({name: files[name]})
    stored = [*catalog.stored_texts(), *(row for it in (Claim, Entry, Fact) for row in it.objects.values())]
    assert "opensesame" not in repr(stored)
    assert catalog.asset("T.A").path == ["DW", "fin", "T", "A"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("site.env", "export ENTRY=opensesame\n"),
        (
            "DSParams",
            "[EnvVarDefns]\nENTRY\\User Defined\\-1\\String\\opensesame\\0\\Project\\Entry\\\n"
            '[EnvVarValues]\n"ENTRY"\\1\\"opensesame"\n',
        ),
    ],
)
def test_so_is_a_variable_of_the_environment(catalog, name, text):
    catalog.ingest({name: text})
    catalog.ingest({"user": job("User", "#$ENTRY#")})
    stored = [*catalog.stored_texts(), *(row for it in (Claim, Entry, Fact) for row in it.objects.values())]
    assert "opensesame" not in repr(stored)
