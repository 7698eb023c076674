import pytest

from headwater.sample.dsx_writer import Job, LinkType, nested
from tests.support.datastage import DW, Traced, reading, writing
from tests.support.jobs import causes, load, moves

LOGIN = nested(("dboptionssel", "auto", {"user": "me"}))
OCI = {"DATABASE": "DW", "USERID": "me"}


def older(stage_type, stage, pin, columns=("K integer key", "V"), writes=False):
    job = Job("J")
    database = job.stage("S", stage_type, stage)
    if writes:
        job.link(job.file("In", "/in"), database, "l", columns, target_properties=pin)
    else:
        job.link(database, job.stage("Peek", "PxPeek"), "l", columns, source_properties=pin)
    return Traced(job)


def xml(**connection):
    settings = "".join(f"<{name}>{value}</{name}>" for name, value in connection.items())
    usage = "<Usage><GenerateSQL>1</GenerateSQL><TableName>T</TableName></Usage>"
    return {"XMLProperties": f"<Properties><Connection>{settings}</Connection>{usage}</Properties>"}


@pytest.mark.parametrize("writes", [False, True])
@pytest.mark.parametrize(
    ("stage_type", "stage", "pin", "place"),
    [
        ("TeradataConnectorPX", xml(Server="TD", Database="mart"), {}, "TD mart"),
        ("SnowflakeConnectorPX", xml(database="DW", schema="mart"), {}, "DW mart"),
        ("JDBCConnectorPX", xml(URL="jdbc:db2://h:50000/DW", Username="me"), {}, "DW me"),
        ("JDBCConnectorPX", xml(URL="jdbc:sqlserver://h;databaseName=DW"), {}, "DW dbo"),
        ("JDBCConnectorPX", xml(URL="jdbc:oracle:thin:@h:1521:DW", Username="me"), {}, "DW me"),
        ("PxOracle", {}, {"server": "DW", "tablename": "T", "dboptionssel": LOGIN}, "DW me"),
        ("ORAOCI9", OCI, {"TABLE": "T", "GENSQL": "Yes", "USERSQL": "NO"}, "DW me"),
        ("TDMLoadPX", {"SERVER": "TD", "DATABASE": "mart"}, {"TABLE": "T", "LOADTYPE": "Upsert"}, "TD mart"),
    ],
)  # fmt: skip
def test_each_kind_finds_its_table(stage_type, stage, pin, place, writes):
    traced = older(stage_type, stage, pin, writes=writes)
    assert traced.paths("column") == {(*place.split(), "T", name) for name in "KV"}
    assert traced.edges("direct", "S") == {f"l.{n} > T.{n}" if writes else f"T.{n} > l.{n}" for n in "KV"}
    assert not traced.gaps


def test_a_data_source_name_is_an_unmapped_connection():
    traced = older("PxOdbc", {}, {"data_source": "Sales", "tablename": "s.T"})
    assert [(gap.cause.value, gap.subject) for gap in traced.gaps] == [("unmapped_connection", "Sales")]


def test_a_server_select_binds_by_position():
    traced = older("ORAOCI9", OCI, {"GENSQL": "No", "USERSQL": "SELECT V, K FROM T"})
    assert traced.edges("direct") == {"T.V > l.K (inferred)", "T.K > l.V (inferred)"}


def test_a_server_source_selects_its_derivations():
    traced = older("ORAOCI9", OCI, {"TABLE": "T", "WHERE": "T.F = 1"}, ["K = T.ID", "V = T.A + T.B"])
    assert traced.edges("direct") == {"T.ID > l.K", "T.A > l.V", "T.B > l.V"}
    assert traced.edges("indirect") == {"T.F > l filter"}


@pytest.mark.parametrize(
    ("sql", "direct", "deciding"),
    [
        ("INSERT INTO T (V, K) VALUES (ORCHESTRATE.K, UPPER(ORCHESTRATE.V))", ["l.K > T.V", "l.V > T.K"], []),
        ("UPDATE T SET A = ORCHESTRATE.V WHERE B = ORCHESTRATE.K", ["l.V > T.A"], ["T.B", "l.K"]),
        ("UPDATE T SET A = :2 WHERE B = :1", ["l.V > T.A"], ["T.B", "l.K"]),
        ("UPDATE T SET A = ? WHERE B = ?", ["l.V > T.A (inferred)"], ["T.B", "l.K"]),
        ("DECLARE n INT; BEGIN n := ORCHESTRATE.V; INSERT INTO T (A) VALUES (n); END;", ["l.V > T.A"], []),
    ],
)
def test_custom_writes(sql, direct, deciding):
    traced = writing(sql=sql)
    assert traced.edges("direct", "S") == set(direct)
    assert sorted(edge.split()[0] for edge in traced.edges("indirect")) == deciding
    assert traced.edges("rows", "S") == {"l > T"}
    assert not traced.gaps


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("INSERT INTO T VALUES (ORCHESTRATE.K)", "missing_definition"),
        ("INSERT INTO T (A) VALUES (ORCHESTRATE.GONE)", "unknown_column"),
        ("INSERT INTO T (A) VALUES (((", "unparsed_sql"),
        ("BEGIN keep(ORCHESTRATE.K); END;", "missing_definition"),
        ("#Statement#", "unresolved_parameter"),
    ],
)
def test_a_write_that_cannot_be_followed_is_a_gap_on_both_ends(sql, cause):
    traced = writing(table="T", sql=sql)
    assert traced.gap_anchors() == {(cause, "T", "l")}
    assert not traced.edges("direct", "S") | traced.edges("origin")


def after(sql):
    return writing(table="T", usage={"BeforeAfter/AfterSQL": sql})


def test_after_sql_is_traced():
    traced = after("INSERT INTO H (X) SELECT V FROM T")
    assert traced.edges("direct", "S") == {"l.K > T.K", "l.V > T.V", "T.V > H.X"}
    assert not traced.gaps


@pytest.mark.parametrize("sql", ["BEGIN load_all; END;", "ALTER TABLE u RENAME TO T", "#Cleanup#"])
def test_after_sql_that_may_move_data_unseen_is_a_gap(sql):
    assert "T" in {name for _, sources, _ in after(sql).gap_anchors() for name in sources.split()}


@pytest.mark.parametrize(
    "sql",
    [
        "TRUNCATE TABLE u; GRANT SELECT, INSERT ON u TO x; -- insert later",
        "DELETE FROM u",
        "GRANT SELECT ON #Table# TO #Reader#",
        "BEGIN DBMS_STATS.GATHER_TABLE_STATS('a', 'u'); END;",
        "DECLARE n INT; BEGIN SELECT COUNT(*) INTO n FROM user_tables WHERE table_name = 'U';"
        " IF n = 0 THEN EXECUTE IMMEDIATE 'CREATE TABLE u (a INT)'; END IF; END;",
    ],
)
def test_housekeeping_adds_nothing(sql):
    traced = after(sql)
    assert traced.paths("table") == {("DW", "etl", "T")}
    assert not traced.gaps


def test_a_sparse_lookup_takes_the_streams_columns():
    job = Job("J")
    lookup = job.stage("L", "PxLookup")
    sql = "SELECT rate * ORCHESTRATE.NET AS GROSS FROM T WHERE id = ORCHESTRATE.K"
    job.link(job.database("S", DW, sql=sql), lookup, "r", ["GROSS"], type=LinkType.REFERENCE)
    job.link(job.file("In", "/in"), lookup, "l", ["K", "NET"])
    job.link(lookup, job.file("Out", "/out"), "o", ["GROSS = r.GROSS"])
    traced = Traced(job)
    assert traced.edges("direct", "S") == {"T.rate > r.GROSS", "l.NET > r.GROSS"}
    assert traced.edges("indirect") == {"T.id > r filter", "l.K > r join"}
    assert not traced.gaps


def test_importing_a_sql_file_closes_its_gap(catalog):
    job = Job("J")
    source = job.database("S", DW, sql="/etl/q.sql", usage={"SQL/SelectStatement/ReadFromFileSelect": 1})
    job.link(source, job.file("Out", "/out"), "l", ["A"])
    load(catalog, job)
    assert causes(catalog) == {("missing_sql_file", "q.sql")}
    catalog.ingest({"sql_files/q.sql": b"SELECT B AS A FROM T"})
    assert moves(catalog) == {"T.B > /out.A"}
    assert not causes(catalog)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT A FROM T WHERE #Part#",
        "SELECT A FROM T WHERE B BETWEEN 1 AND 2 AND (#Part#) ORDER BY 1",
        "SELECT A FROM T #Part#",
        "SELECT A FROM T WHERE B = 'x' #Part#;",
        "SELECT A FROM T WHERE #Part# MOD(B, 2) = 0",
        "SELECT #Part# FROM T",
    ],
)
def test_a_parameter_that_stands_for_a_clause_is_a_gap_that_its_value_closes(sql):
    traced = reading(["A"], sql=sql)
    assert ("unresolved_parameter", "l", "") in traced.gap_anchors()
    assert {gap.subject for gap in traced.gaps if gap.cause.value == "unresolved_parameter"} == {"Part"}


@pytest.mark.parametrize(
    "condition",
    [
        "B = #V#",
        "#V# = B",
        "(#V#) IN (B)",
        "B BETWEEN #U# AND #V#",
        "B LIKE #V#",
        "B = ' AND #V# ' -- OR #V#",
    ],
)
def test_a_parameter_that_stands_for_a_value_is_no_gap(condition):
    traced = reading(["A"], sql=f"SELECT A FROM T WHERE {condition}")
    assert traced.edges("indirect") == {"T.B > l filter"}
    assert not traced.gaps


def test_a_partitioned_read_names_no_columns_of_its_own():
    traced = reading(["A"], sql="SELECT A FROM T WHERE MOD(B, [[node-count]]) = [[node-number]]")
    assert traced.edges("indirect") == {"T.B > l filter"}
    assert not traced.gaps


@pytest.mark.parametrize("settings", [{"table": "T"}, {"sql": "SELECT B$, A# FROM T"}])
def test_escaped_characters_in_a_columns_name_are_restored(settings):
    traced = reading(["A__035__", "B__036__"], **settings)
    assert traced.edges("direct") == {"T.A# > l.A__035__", "T.B$ > l.B__036__"}
    assert not traced.gaps


def test_netezza_matches_rows_by_the_keys_that_it_lists():
    usage = "<WriteMode>4</WriteMode><TableName>s.T</TableName><SQL><KeyColumns>V</KeyColumns></SQL>"
    settings = (
        f"<Properties><Connection><Database>DW</Database></Connection><Usage>{usage}</Usage></Properties>"
    )
    traced = older("NetezzaConnectorPX", {"XMLProperties": settings}, {}, writes=True)
    assert traced.edges("direct", "S") == {"l.K > T.K", "l.V > T.V"}
    assert traced.edges("indirect") == {"l.V > T join", "T.V > T join"}


@pytest.mark.parametrize(
    ("stage_type", "stage", "pin"),
    [
        ("CODBCStage", {"DSN": "Sales"}, {"SqlPrimary": "SELECT K, UPPER(W) V FROM s.T WHERE F = 1"}),
        ("DRS", {"CONNECTIONNAME": "Sales", "DBMSTYPE": "Oracle"},
         {"GENSQL": "No", "USERSQL": "SELECT K, UPPER(W) V FROM s.T WHERE F = 1"}),
    ],
)  # fmt: skip
def test_a_data_source_stage_reads(stage_type, stage, pin):
    traced = older(stage_type, stage, pin)
    assert traced.edges("direct") == {"T.K > l.K", "T.W > l.V"}
    assert traced.edges("indirect") == {"T.F > l filter"}
    assert [(gap.cause.value, gap.subject) for gap in traced.gaps] == [("unmapped_connection", "Sales")]


@pytest.mark.parametrize(
    ("stage_type", "pin", "direct", "indirect"),
    [
        ("CODBCStage", {"SqlInsert": "INSERT INTO s.T (A, B) VALUES (?, ?);",
                        "SqlUpdate": "UPDATE s.T SET B = ? WHERE A = ?;"},
         {"l.K > T.A (inferred)", "l.V > T.B (inferred)"}, {"T.A > T filter", "l.K > T filter (inferred)"}),
        ("DRS", {"TABLE": "s.T", "DOUPDATE": "Update existing rows only"},
         {"l.V > T.V"}, {"T.K > T join", "l.K > T join"}),
    ],
)  # fmt: skip
def test_a_data_source_stage_writes(stage_type, pin, direct, indirect):
    traced = older(stage_type, {"DSN": "Sales"}, pin, writes=True)
    assert traced.edges("direct", "S") == direct
    assert traced.edges("indirect") == indirect
    assert [gap.cause.value for gap in traced.gaps] == ["unmapped_connection"]


def test_the_drs_connector_takes_its_dialect_from_its_database_type():
    traced = older("DRSConnectorPX", xml(ConnectionName="Sales", DatabaseType="MSSQL Server"), {})
    assert traced.paths("column") == {("Sales", "dbo", "T", name) for name in "KV"}


@pytest.mark.parametrize(
    ("usage", "direct", "indirect"),
    [
        ("<WriteMode>0</WriteMode><GenerateSQL>1</GenerateSQL>", {"l.K > T.K", "l.V > T.V"}, set()),
        ("<WriteMode>1</WriteMode><GenerateSQL>1</GenerateSQL>",
         {"l.V > T.V"}, {"l.K > T join", "T.K > T join"}),
        ("<WriteMode>0</WriteMode><GenerateSQL>0</GenerateSQL>"
         "<SQL><InsertStatement>INSERT INTO s.T (A) VALUES (ORCHESTRATE.V)</InsertStatement></SQL>",
         {"l.V > T.A"}, set()),
    ],
)  # fmt: skip
def test_the_drs_connector_writes(usage, direct, indirect):
    connection = "<Connection><ConnectionName>Sales</ConnectionName></Connection>"
    settings = f"<Properties>{connection}<Usage><TableName>s.T</TableName>{usage}</Usage></Properties>"
    traced = older("DRSConnectorPX", {"XMLProperties": settings}, {}, writes=True)
    assert (traced.edges("direct", "S"), traced.edges("indirect")) == (direct, indirect)
    assert [gap.cause.value for gap in traced.gaps] == ["unmapped_connection"]


def test_a_server_transformer_looks_up_through_odbc():
    job, sql = Job("J"), {"SqlPrimary": "SELECT K, V FROM s.T", "SqlRef": "SELECT K, V FROM s.T WHERE K = ?"}
    source, transformer = job.stage("S", "CODBCStage", {"DSN": "Sales"}), job.transformer("X")
    job.link(job.file("In", "/in"), transformer, "l", ["ID"])
    job.link(source, transformer, "r", ["K integer key", "V"], lookup={"K": "l.ID"}, source_properties=sql)
    job.link(transformer, job.file("Out", "/out"), "o", ["V = r.V"])
    traced = Traced(job)
    assert traced.edges("direct", "S") | traced.edges("direct", "X") == {
        "T.K > r.K",
        "T.V > r.V",
        "r.V > o.V",
    }
    assert traced.edges("indirect") == {"T.K > r filter", "l.ID > o join", "r.K > o join"}
    assert [gap.cause.value for gap in traced.gaps] == ["unmapped_connection"]
