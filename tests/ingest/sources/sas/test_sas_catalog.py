"""SAS jobs among other documents."""

import pytest

from headwater.sample.bank import credit_risk_job
from ingest.models import Fact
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
    assert causes(catalog) == {
        ("missing_job", "setup.sas"),
        ("missing_definition", "%move"),
        ("unmapped_connection", "MID"),
    }
    catalog.ingest({"copy.sas": "%macro move(a, b); data &b; set &a; run; %mend;"})
    catalog.ingest({"setup.sas": "libname mid '/data/mid/';", "autoexec.sas": "libname d '/data/mid';"})
    assert catalog.pairs() == {"/data/mid.m > /data/mid.last"}
    catalog.ingest({"first.sas": "data d.m; set d.raw(keep=x); run;"})
    assert (catalog.pairs(), causes(catalog)) == ({"raw.x > m.x", "m.x > last.x"}, set())


@pytest.mark.parametrize("library", ["d", "'/d'"])
def test_the_user_option_makes_plain_names_stored_tables(catalog, library):
    steps = "data b; set a(keep=x); run; options user=work; data w; set d.b; run; data d.c; set w; run;"
    catalog.ingest({"p.sas": f"libname d '/d'; options nodate USER={library} ls=80; {steps}"})
    assert catalog.pairs() == {"a.x > b.x", "b.x > c.x"}


def test_what_only_reaches_a_listing_is_still_read(catalog):
    catalog.ingest({"p.sas": "libname d '/d'; data w; set d.a(keep=x); run; proc print data=w; run;"})
    assert catalog.lineage("a.x", "downstream")["verdict"] == "only_read"


def test_an_included_program_shares_variables_and_work_tables(catalog):
    long = "data w; set w; run;\n" * 11 + "data d.&to; set w; run; data v; set d.b(keep=y); run;"
    driver = (
        "libname d '/d'; %let to = c; data w; set d.a(keep=x); run; %inc 'long.sas'; data d.e; set v; run;"
    )
    catalog.ingest({"long.sas": long, "driver.sas": driver})
    assert {"a.x > c.x", "b.y > e.y"} == {it for it in catalog.pairs() if "&" not in it}


def test_the_tables_of_a_macro_that_nothing_calls_are_in_doubt(catalog):
    library = """libname d '/d'; %macro helper(t); proc print data=&t; run; %mend;
    %macro load(to, mode=full, rates=d.rates); data w; set d.a(keep=x); run;
    %if &mode = delta %then %do; data d.log; set &rates(keep=r); run; %end; data d.&to; set w; run; %mend;"""
    catalog.ingest({"library.sas": library, "first.sas": "libname d '/d'; data d.a; x = 1; run;"})
    assert (catalog.pairs(), causes(catalog)) == (set(), {("missing_job", "%load")})
    ends = [("a.x", "downstream"), ("/d.rates", "downstream"), ("/d.log", "upstream")]
    assert {catalog.lineage(*end)["verdict"] for end in ends} == {"gap"}
    catalog.ingest({"caller.sas": "libname d '/d'; %load(b)"})
    assert (catalog.pairs(), causes(catalog)) == ({"a.x > b.x"}, set())


def test_tables_that_untraced_code_names_are_in_doubt(catalog):
    program = """%missing(in=dw.t1 dw.t2, file=out.csv)
    proc fedsql; create table dw.x as select * from dw.t3; quit;
    data _null_; call execute('data y; set dw.t4; run;'); run; proc json out='/o.json'; export dw.t5; run;"""
    mapping = fix_text("connection", {"name": "DW", "database": "FINDW", "schema": "mart"}, "admin")
    catalog.ingest({"p.sas": program, "c.json": mapping})
    tables = {it["path"][-1] for it in catalog.assets() if it["type"] == "table"}
    assert tables == {"t1", "t2", "t3", "t4", "t5", "x"}
    assert {catalog.lineage(f"mart.{name}", "downstream")["verdict"] for name in tables} == {"gap"}


def test_greenplum_libraries_and_pass_through_meet(catalog):
    catalog.ingest(
        {
            "p.sas": """libname gp sasiogpl server=h db=RISK schema=mart; proc sql; connect using gp;
            execute (create temp table w as select x from bare) by gp;
            execute (insert into mart.a (x) select x from w) by gp; quit; data gp.b; set gp.a(keep=x); run;"""
        }
    )
    ends = {tuple("/".join(it[end]["path"]) for end in ("source", "target")) for it in catalog.edges()}
    assert ends == {("RISK/public/bare/x", "RISK/mart/a/x"), ("RISK/mart/a/x", "RISK/mart/b/x")}


FEEDING = {
    "a.sas": "data d.a; set d.raw(keep=x) d.c(keep=x); run; %move(a, b)",
    "b.sas": "%macro move(from, to); data d.&to; set d.&from; run; %mend; data d.c; set d.b; y = x; run;",
    "c.sas": "proc sql; create table d.e as select * from d.c; quit;",
    "autoexec.sas": "libname d '/d';",
}


@pytest.mark.parametrize("step", [1, -1])
def test_programs_that_feed_each_other_in_any_order(catalog, step):
    for name in list(FEEDING)[::step]:
        catalog.ingest({name: FEEDING[name]})
    pairs = "raw.x > a.x, c.x > a.x, a.x > b.x, b.x > c.x, b.x > c.y, c.x > e.x, c.y > e.y"
    assert (catalog.pairs(), causes(catalog)) == (set(pairs.split(", ")), set())


def test_a_password_that_only_another_program_reveals_is_masked(catalog):
    catalog.ingest({"setup.sas": "%let k = s3cret; %open(scott, s3cret)", "job.sas": "%include 'setup.sas';"})
    catalog.ingest({"open.sas": '%macro open(u, p); libname a oracle pw="&p"; libname b db2 pw=&k; %mend;'})
    assert "s3cret" not in "".join([*catalog.stored_texts(), *Fact.objects.values_list("value", flat=True)])
