import pytest

from headwater.sample.dsx_writer import ORACLE, Connection, Job, Parameter, ParameterSet
from tests.support.datastage import Traced, export, read

SECRET = "Zq7hunter"


def masked(body):
    text = (
        f'BEGIN DSJOB\nIdentifier "J"\nBEGIN DSRECORD\nIdentifier "ROOT"\n{body}\nEND DSRECORD\nEND DSJOB\n'
    )
    [document], _ = read(export() + text.encode())
    assert document.text.count("\n") == text.count("\n")
    return "\n".join(document.text.split("\n")[4:-3])


def entry(collection, **fields):
    lines = "".join(f'{key} "{value}"\n' for key, value in fields.items())
    return f'{collection} "C"\nBEGIN DSSUBRECORD\n{lines}END DSSUBRECORD\n'


def prop(name, value):
    return entry("Properties", Name=name, Value=value)


NAMES = (
    "DB_PASSWORD $OraPwd TGTPWD dbPass Kennwort MotDePasse ParMdpOds contraseña senha_db api_key AccessKey"
)
COMMANDS = [
    "sqlplus -s scott/§ @run.sql",
    "load.sh scott/§@ORCL",
    "db2 connect to DW user etl using §",
    "mysql -h db -p§ dw",
    "sqlcmd -S db -P § -i a.sql",
    "curl -u etl:§ https://example.test",
    "wget ftp://etl:§@example.test/a",
    "azcopy cp a https://example.test/a?sv=1&sig=§",
    "tool --password § --fast",
    "export PGPASSWORD=§ && psql",
    ".logon tdp/etl,§",
]


@pytest.mark.parametrize(
    "body",
    [
        *(entry("Parameters", Name=name, Default="§") for name in NAMES.split()),
        *(f'BeforeSubr "DSU.ExecSH\\\\{command}"' for command in COMMANDS),
        entry("Parameters", Name="P", Default="§", ParamType="1"),
        entry("Parameters", Name="P", Prompt="Password", Default="§"),
        entry("Parameters", Name="P", Default="§") + prop("password", "#P#"),
        entry("Parameters", Name="P", Default="§") + 'AfterSubr "DSU.ExecSH\\\\sqlplus etl/#P#@DW"',
        entry("Parameters", Name="P", Default="§") + entry("ParameterValues", Name="Pwd", Description="P"),
        entry("ParameterValues", Name="Pwd", Description='\\"§\\"', DisplayValue='\\"§\\"'),
        entry("Variables", Name="vPassword", Description="'§'"),
        entry("MetaBag", Name="__V1S0P1_password", Value="§"),
        entry("StageVars", Name="svToken", Expression="'§'"),
        prop("PASSWORD", "§") + "OrchestrateCode =+=+=+=\n-x '§'\n=+=+=+=",
        prop("dboptionssel", r"\(2)\(2)0\(1)\(3)user\(2)etl\(2)0\(1)\(3)\(3)password\(2)§\(2)1"),
        prop("dboptions", "{user=etl,password=§}"),
        prop("XMLProperties", "<A><secret_key type='string'><![CDATA[§]]></secret_key></A>"),
        prop("XMLProperties", "<A><B type='protectedstring'>§</B></A>"),
        prop("XMLProperties", "<URL><![CDATA[jdbc:db2://h/d:user=u;password=§;ssl=1]]></URL>"),
        prop("XMLProperties", "<URL><![CDATA[jdbc:oracle:thin:u/§@h:1521:d]]></URL>"),
        prop("close", r"CREATE USER u IDENTIFIED\(A)BY \"§\";"),
        prop("close", "CREATE ROLE u PASSWORD '§'"),
        prop("user_properties", r"a=1\(A)db.password=§\(A)b=2"),
        prop("body", r"{\"password\": \"§\"}"),
        'Password "§"',
        "Password =+=+=+=\n§\n=+=+=+=",
        'JobControlCode =+=+=+=\nErr = DSSetParam(h, "DbPwd", "§")\n=+=+=+=',
    ],
)
def test_the_secret_goes_and_nothing_else(body):
    assert masked(body.replace("§", SECRET)) == body.replace("§", "********")


def test_an_encrypted_value_goes_wherever_it_stands():
    assert masked(prop("x", "a {iisenc}Ab+/c== b")) == prop("x", "a ******** b")


@pytest.mark.parametrize(
    "body",
    [
        prop("Password", "/Connection/Password"),
        prop("password", "#Db.Pwd#"),
        entry("Parameters", Name="$Pwd", Default="$PROJDEF", ParamType="1"),
        entry("Parameters", Name="PasswordFile", Default="/etc/keys"),
        entry("Parameters", Name="PASSENGER_TABLE", Default="PAX"),
        entry("Columns", Name="PASSWORD", Derivation="If in.PASSWORD = in.OLD Then in.PASSWORD : 'x' Else 1"),
        prop("query", "SELECT password FROM a JOIN b ON a.password = b.pwd WHERE pwd = old_pwd"),
        prop("modifyspec", "PASSWORD=OLD"),
    ],
)
def test_what_is_no_secret_stays(body):
    assert masked(body) == body


def job_with(connection, *parameters, path="/out"):
    job = Job("J", parameters=list(parameters))
    job.link(job.database("In", connection, table="USERS"), job.file("Out", path), "l", ["PASSWORD"])
    return job


def test_a_password_that_equals_the_user_does_not_rename_the_schema():
    traced = Traced(job_with(Connection(ORACLE, "DW", "shop", "shop")))
    assert traced.paths("column") == {("DW", "shop", "USERS", "PASSWORD")}
    assert "[shop]]></Password>" not in traced.documents[0].text


def test_a_secret_parameter_is_never_put_into_text():
    traced = Traced(job_with(Connection(ORACLE, "DW"), Parameter("Pwd", SECRET), path="/#Pwd#/a"))
    assert traced.paths("file") == {("etlhost", "/#Pwd#/a")}


def test_a_set_member_that_a_job_uses_as_a_password_is_not_shown():
    logins = ParameterSet("Logins", [Parameter("Second", SECRET)])
    traced = Traced(logins, job_with(Connection(ORACLE, "DW", "etl", "#Logins.Second#"), logins))
    assert SECRET not in repr(traced.claims)
