"""A file of each format that lists links, about the tables of `DDL`."""

DDL = """
CREATE TABLE FIN.INVOICE (NET INT, TAX INT, PAID INT, "A.B" INT);
CREATE TABLE OLD.INVOICE (NET INT);
CREATE TABLE FIN.RATE (RATE INT);
CREATE TABLE MART.SALES (REVENUE INT, VAT INT, CURRENCY CHAR(3));
CREATE SYNONYM MART.BILLS FOR FIN.INVOICE;
"""
IGC = "Source Columns,Target Columns,Rule,Function,Specification Description\n"
EXTENDED = """\
+++ Application - Begin +++
Name,Description
Billing,Invoicing system
+++ Application - End +++

+++ Method- begin +++
Name,Application,ObjectType,Description
post,Billing,Invoice,
+++ Method- end +++
+++ Output Value - begin +++
Name,Application,ObjectType,Method,Description
total,Billing,Invoice,post,Before tax
+++ Output Value - end +++
"""
ASSETS = """\
+++ Host - begin +++
Name,Description
etl.bank.example,ETL server
+++ Host - end +++
+++ Data File Field - begin +++
Name,Host,Data File,Data File Structure,Path,Description,Data Type,Position
AMOUNT,etl.bank.example,sales.csv,sales,/data/in,Gross,DECIMAL,2
+++ Data File Field - end +++
+++ Database Column - begin +++
Name,Host,Database,Database Schema,Database Table
ID,db1,CRM,APP,LEAD
+++ Database Column - end +++
+++ BI Report - begin +++
Name,Server,Folder,Description
Margins,cognos,Finance,Monthly
+++ BI Report - end +++
"""


def _asset(id, class_name, name, parent="", more=""):
    reference = f'<reference name="in" assetIDs="{parent}"/>' if parent else ""
    return f'<asset class="{class_name}" repr="{name}" ID="{id}">{more}{reference}</asset>\n'


def _openigc(assets, rest):
    return f'<doc xmlns="http://www.ibm.com/iis/flow-doc"><assets>\n{"".join(assets)}</assets>\n{rest}</doc>'


_SECRET = '<attribute name="$password" value="tiger"/><attribute name="short_description" value="Nightly"/>'
_SCRIPT = [_asset("j", "$Shell-Script", "load", more=_SECRET), _asset("f", "$Shell-Field", "raw", "j")]
OPENIGC_ASSETS = _openigc(_SCRIPT, '<importAction completeAssetIDs="j"/>')
OPENIGC_FLOWS = _openigc(
    [
        *_SCRIPT,
        _asset("h", "host", "db1"),
        _asset("d", "database", "DW", "h"),
        *(_asset(it, "database_schema", it, "d") for it in ("FIN", "MART")),
        _asset("i", "database_table", "INVOICE", "FIN"),
        _asset("s", "database_table", "SALES", "MART"),
        *(_asset(it, "database_column", it, "i") for it in ("NET", "TAX")),
        _asset("r", "database_column", "REVENUE", "s"),
    ],
    '<flowUnits><flowUnit assetID="j"><subFlows flowType="DESIGN">\n'
    '<flow sourceIDs="NET TAX" targetIDs="f"/>\n'
    '<flow sourceIDs="f" targetIDs="r"/></subFlows></flowUnit></flowUnits>',
)
MANTA = {
    "layer": ['"1","Physical","Physical"'],
    "resource": ['"1","Scripts","Shell","Nightly","1"', '"2","Oracle","Oracle","","1"'],
    "node": [
        '"2","1","raw","Column","1"',
        r'"1","","load \"all\"","Script","1"',
        '"d","","DW","Database","2"',
        '"s","d","MART","Schema","2"',
        '"t","s","SALES","Table","2"',
        '"c","t","REVENUE","Column","2"',
    ],
    "edge": [
        '"1","2","c","DIRECT","1"',
        '"2","/Oracle/DW/FIN/INVOICE/NET","2","DIRECT","1"',
        '"3","/Oracle/DW/FIN/INVOICE/PAID","c","FILTER","1"',
    ],
    "node_attribute": ['"1","Owner","Finance"', '"1","DB password","tiger"'],
    "edge_attribute": ['"1","EXPRESSION","round(raw)"'],
    "source_code": ['"1","load.sh","sh"'],
}
MANTA_FILES = {f"{kind}.csv": "\n".join(rows) for kind, rows in MANTA.items()}
MANTA_EXPORT = "\n".join(f'"{kind}",{row}' for kind, rows in MANTA.items() for row in rows)
COLUMN_MAP = """<config><header>false</header><columns>
<column index="1">Source Columns</column><column index="3">Target Columns</column></columns></config>"""
SPECIMENS = {
    "igc.csv": f'{IGC}"h.DW.FIN.INVOICE.NET,FIN.RATE.RATE",h.DW.MART.SALES.REVENUE,Monthly,SUM(NET),\n',
    "enumerated.csv": "sourcePath,destinationPath\nMM/DW/FIN/INVOICE/NET,MM/DW/MART/SALES/REVENUE\n",
    "direct.csv": r'"DB2/h/DW/FIN/INVOICE/NET","DB2/h/DW/MART/\"SALES/EU\"/REVENUE"',
    "extended.csv": EXTENDED,
    "assets.csv": ASSETS,
    "assets.xml": OPENIGC_ASSETS,
    "flows.xml": OPENIGC_FLOWS,
    "export.csv": MANTA_EXPORT,
    "map.xml": COLUMN_MAP,
    **MANTA_FILES,
}
