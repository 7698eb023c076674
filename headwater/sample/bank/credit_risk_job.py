"""The SAS Data Integration Studio job that loads the risk warehouse."""

from pathlib import Path

from headwater.sample.bank.site import PASSWORDS

_PASSWORD = PASSWORDS["SAS library"]


def _box(rule: str, identifier: str, entries: dict[str, str]) -> str:
    lines = [f"{label + ':':<17}{value}" for label, value in entries.items()]
    lines[0] = f"{lines[0]:<55}{identifier}"
    return "\n".join([f"/*{rule * 74}*", *(f" * {line:<72} *" for line in lines), f" *{rule * 74}*/"])


def _step(number: int, name: str, transform: str, description: str, code: str) -> str:
    identifier = f"A5LARK01.BZ{number:06}"
    box = _box("=", identifier, {"Step": name, "Transform": transform, "Description": description})
    return f"{box}\n\n%let transformID = %quote({identifier});\n{code}\n/** Step end {name} **/\n"


_ENTRIES = {
    "Job": "Load_Loan_Exposure",
    "Description": "Loads what is owed on each open loan, with its rating.",
    "Location": "/Credit Risk/Jobs",
    "Version": "SAS Data Integration Studio 4.904",
}
_HEAD = f"""{_box("*", "A5LARK01.BT000001", _ENTRIES)}

%let jobID = %quote(A5LARK01.BT000001);
%let etls_jobName = %nrquote(Load_Loan_Exposure);
"""
_JOIN = f"""
LIBNAME core ORACLE PATH=COREBANK SCHEMA=CORE USER=ETL_READER PASSWORD="{_PASSWORD}";

proc sql;
   create table work.W5LOANS as
   select
      LOANS.LOAN_ID length = 8,
      LOANS.CUSTOMER_ID length = 8,
      LOANS.BRANCH_CODE length = 6
         format = $6.,
      LOAN_BALANCES.PRINCIPAL_OUTSTANDING length = 8
         format = 20.2,
      LOAN_BALANCES.BALANCE_DATE length = 8
         format = DATETIME20.,
      CUSTOMERS.RISK_RATING length = 1
   from
      core.LOANS as LOANS
      inner join core.LOAN_BALANCES as LOAN_BALANCES on LOAN_BALANCES.LOAN_ID = LOANS.LOAN_ID
      inner join core.CUSTOMERS as CUSTOMERS on CUSTOMERS.CUSTOMER_ID = LOANS.CUSTOMER_ID
   where
      LOANS.STATUS ^= "CLOSED"
   ;
quit;
"""
_RATE = """
%let SYSLAST = %nrquote(work.W5LOANS);
%let _OUTPUT = work.W5RATED;

/*---- Start of User Written Code  ----*/
data &_OUTPUT (keep = loan_id customer_id branch_code balance rating as_of_date);
   set &SYSLAST (rename = (RISK_RATING = rating));
   if PRINCIPAL_OUTSTANDING > 0;
   balance = round(PRINCIPAL_OUTSTANDING, 0.01);
   as_of_date = datepart(BALANCE_DATE);
run;
/*---- End of User Written Code  ----*/
"""
_LOAD = f"""
LIBNAME risk GREENPLM SERVER=riskdw01 DATABASE=RISKDW SCHEMA=risk USER=sas_loader PASSWORD="{_PASSWORD}";

%let SYSLAST = %nrquote(work.W5RATED);
%let etls_lastTable = &SYSLAST;

%macro etls_loader;
   %let etls_tableOptions = ;
   proc append base = risk.loan_exposure
      data = &etls_lastTable (&etls_tableOptions) force;
   run;
%mend etls_loader;
%etls_loader;
"""


def write(folder: Path) -> list[Path]:
    steps = (
        _step(1, "Join Loans", "Join", "Open loans, with balances and customers.", _JOIN),
        _step(2, "Rate Exposure", "User Written", "Keeps the loans on which something is owed.", _RATE),
        _step(3, "Load Exposure", "Table Loader (Version 2.1)", "Appends the day's rows.", _LOAD),
    )
    path = folder / "sas" / "Load_Loan_Exposure.sas"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("\n".join([_HEAD, *steps]).encode())
    return [path]
