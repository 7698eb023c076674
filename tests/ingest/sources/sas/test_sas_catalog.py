"""SAS jobs among other documents."""

from headwater.sample.bank import credit_risk_job
from ingest.sources.mappings.fixes import fix_text
from lineage.designs import canvas, stage_design

FRENCH = """/****************************************************************************
 * Job :            Chargé                                A5AAAAAA.BT000001 *
 ****************************************************************************/
%let etls_jobName = %nrquote(Chargé);
libname d '/data/d';
/*==========================================================================*
 * Etape :          Extraire les                          A5AAAAAA.BZ000001 *
 *                   clients                                                *
 * Transformation : Extraction                                              *
 *==========================================================================*/
data w; set d.a(keep=x); run;
/*==========================================================================*
 * Etape :          Exclue                                A5AAAAAA.BZ000002 *
 * Transformation : Chargeur                                                *
 * Table cible :    jamais - d.jamais                     A5AAAAAA.BE000001 *
 *==========================================================================*/
/* Nothing will be generated */
/****************************************************************************
 * Job :            Interne                               A5AAAAAA.BT000002 *
 ****************************************************************************/
%let etls_jobName = %nrquote(Interne);
/*==========================================================================*
 * Etape :          Un                                    A5AAAAAA.BZ000003 *
 *==========================================================================*/
data d.b; set w; run;
/*==========================================================================*
 * Etape :          Deux                                  A5AAAAAA.BZ000004 *
 *==========================================================================*/
data d.c; set w; run;
"""


def causes(catalog):
    return {(gap["cause"], gap["subject"]) for gap in catalog.gaps()}


def test_a_translated_job_opens_into_its_steps(catalog):
    catalog.ingest({"deployed.sas": FRENCH.replace("\n", "\r\n").encode("latin-1")})
    assert (catalog.pairs(), causes(catalog)) == ({"a.x > b.x", "a.x > c.x"}, set())
    drawn = canvas(catalog.asset("Chargé"), catalog.moment())
    names = {stage["id"]: stage["name"] for stage in drawn["stages"]}
    assert set(names.values()) == {"Extraire les clients", "Exclue", "Interne", "Un", "Deux"}
    links = {(names[link["source"]], names[link["target"]]) for link in drawn["links"]}
    assert links == {("Extraire les clients", "Un"), ("Extraire les clients", "Deux")}
    (read,) = stage_design(catalog.asset("Deux"), catalog.moment())["inputs"]
    assert [column["name"] for column in read["columns"]] == ["x"]


def test_the_sample_job_loads_the_outstanding_balance(catalog, tmp_path):
    catalog.ingest(*credit_risk_job.write(tmp_path))
    balance = [
        (it["source"]["path"], it["via"][-1])
        for it in catalog.edges()
        if it["target"]["path"][-1] == "balance"
    ]
    assert balance == [(["COREBANK", "CORE", "LOAN_BALANCES", "PRINCIPAL_OUTSTANDING"], "Load_Loan_Exposure")]


def test_an_admin_maps_a_libref_and_gives_a_variable(catalog):
    catalog.ingest({"p.sas": "data dw.o_&region; set dw.a(keep=x); run;"})
    assert causes(catalog) == {("unmapped_connection", "DW"), ("unresolved_parameter", "region")}
    catalog.ingest(
        {
            "c.json": fix_text("connection", {"name": "DW", "database": "FINDW", "schema": "mart"}, "admin"),
            "v.json": fix_text("parameter", {"name": "region", "value": "east"}, "admin"),
        }
    )
    ends = [(it["source"]["path"], it["target"]["path"]) for it in catalog.edges() if it["kind"] == "direct"]
    assert ends == [(["FINDW", "mart", "a", "x"], ["FINDW", "mart", "o_east", "x"])]
    assert causes(catalog) == set()


def test_programs_share_macros_libraries_and_the_columns_of_data_sets(catalog):
    catalog.ingest({"second.sas": "%include '/x/setup.sas'; %move(mid.m, mid.last)"})
    assert causes(catalog) == {("missing_job", "setup.sas"), ("missing_definition", "%move")}
    catalog.ingest({"copy.sas": "%macro move(a, b); data &b; set &a; run; %mend;"})
    catalog.ingest({"setup.sas": "libname mid '/data/mid/';", "autoexec.sas": "libname d '/data/mid';"})
    assert catalog.pairs() == {"/data/mid.m > /data/mid.last"}
    catalog.ingest({"first.sas": "data d.m; set d.raw(keep=x); run;"})
    assert (catalog.pairs(), causes(catalog)) == ({"raw.x > m.x", "m.x > last.x"}, set())


def test_what_only_reaches_a_listing_is_still_read(catalog):
    catalog.ingest({"p.sas": "libname d '/d'; data w; set d.a(keep=x); run; proc print data=w; run;"})
    assert catalog.lineage("a.x", "downstream")["verdict"] == "only_read"


def test_a_long_included_program_is_traced_only_as_itself(catalog):
    long = "libname d '/d';\n" + "data w; set d.b(keep=x); run;\n" * 11 + "data d.c; set w; run;"
    driver = "data w; x = 1; run; %include 'long.sas'; data d.e; set w(keep=x); run;"
    catalog.ingest({"long.sas": long, "driver.sas": driver})
    assert [it["via"][-1] for it in catalog.edges() if it["kind"] == "direct"] == ["long.sas"]
    assert causes(catalog) == {("missing_definition", "w")}
