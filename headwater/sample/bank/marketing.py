"""Marketing loads the answers to its campaigns with PowerCenter."""

from pathlib import Path

from headwater.sample.powercenter_writer import (
    Element,
    bound,
    definition,
    export,
    mapping,
    outputs,
    ports,
    settings,
    transformation,
    workflow,
)

_ANSWERS = definition("SOURCE", "ANSWERS", "CAMPAIGN RESPONDENT REPLY", "Flat File", dbdname="FlatFile")
_RESULTS = definition("TARGET", "CAMPAIGN_RESULTS", "CAMPAIGN SEGMENT ACCEPTED LOADED_AT")
_QUALIFIER = transformation("SQ_ANSWERS", "Source Qualifier", ports("CAMPAIGN RESPONDENT REPLY"))
_SEGMENT = transformation(
    "lkp_Segment",
    "Lookup Procedure",
    ports("in_ID", "INPUT"),
    ports("ID", "LOOKUP"),
    ports("SEGMENT", "LOOKUP/RETURN/OUTPUT"),
    settings(
        {
            "Lookup Sql Override": "SELECT CUSTOMER_ID ID, SEGMENT_CODE SEGMENT\nFROM MART.DIM_CUSTOMER",
            "Lookup condition": "ID = in_ID",
            "Connection Information": "$Target",
        }
    ),
)
_CLEAN = transformation(
    "exp_Clean",
    "Expression",
    ports("CAMPAIGN"),
    ports("RESPONDENT REPLY", "INPUT"),
    outputs(SEGMENT=":LKP.LKP_SEGMENT(RESPONDENT)", IS_YES="IIF(UPPER(REPLY) = 'Y', 1, 0) -- Blank is no"),
)
_TOTALS = transformation(
    "agg_Segments",
    "Aggregator",
    ports("CAMPAIGN SEGMENT", expressiontype="GROUPBY"),
    ports("IS_YES", "INPUT"),
    outputs(ACCEPTED="SUM(IS_YES)", LOADED_AT="SESSSTARTTIME"),
)
_MAPPING = mapping(
    "m_Campaign_Results",
    [_ANSWERS, _QUALIFIER, _SEGMENT, _CLEAN, _TOTALS, _RESULTS],
    """ANSWERS SQ_ANSWERS CAMPAIGN RESPONDENT REPLY
    SQ_ANSWERS exp_Clean CAMPAIGN RESPONDENT REPLY
    exp_Clean agg_Segments CAMPAIGN SEGMENT IS_YES
    agg_Segments CAMPAIGN_RESULTS CAMPAIGN SEGMENT ACCEPTED LOADED_AT""",
    description="Counts who took up each offer, by segment.",
)
_SESSION = Element(
    "SESSION",
    "s_Campaign_Results",
    bound(
        _ANSWERS,
        "File Reader",
        "",
        {"Source file directory": "$PMSourceFileDir\\", "Source filename": "answers.csv"},
    ),
    bound(_RESULTS, "Relational Writer", "$DBConnection_DW", {"Table Name Prefix": "CRM"}),
    mappingname=_MAPPING.name,
)
_WORKFLOW = workflow(
    "wf_Campaigns", [_SESSION], *settings({"Parameter Filename": "/opt/infa/campaigns.par"}, "ATTRIBUTE")
)
_FILES = {
    "wf_Campaigns.XML": export("LARKFIELD_REP", {"Marketing": [_ANSWERS, _RESULTS, _MAPPING, _WORKFLOW]}),
    "campaigns.par": """\
[Global]
$PMSourceFileDir=/data/marketing/in
[Marketing.WF:wf_Campaigns.ST:s_Campaign_Results]
$DBConnection_DW=FINDW
""",
}


def write(folder: Path) -> list[Path]:
    (folder := folder / "powercenter").mkdir(parents=True, exist_ok=True)
    for name, text in _FILES.items():
        (folder / name).write_bytes(text.encode())
    return [folder / name for name in _FILES]
