"""Cash orders for the branches: the bank's last server job, with a hashed file."""

from pathlib import Path

from headwater.sample.bank.site import FOLDERS, cell, export
from headwater.sample.dsx_writer import Job
from headwater.sample.server_writer import HASHED_FILE, SEQUENTIAL_FILE, server_file, server_job_bytes

_LIMITS = ("BRANCH_CODE char(6) key", "CASH_LIMIT decimal(12,2) -- The most that the vault is insured for.")


def _order_branch_cash() -> Job:
    job = Job("Order_Branch_Cash", "Jobs\\Branch Operations", "Tops each vault up to its limit.", [FOLDERS])
    limits = server_file(job, "Limits", SEQUENTIAL_FILE, "#psFolders.Landing#/cash_limits.csv", cell(0))
    hashed = server_file(job, "Limit_By_Branch", HASHED_FILE, "#psFolders.Work#/hf_cash_limits", cell(1))
    vaults = server_file(job, "Vaults", SEQUENTIAL_FILE, "#psFolders.Landing#/vault_counts.csv", cell(0, 1))
    top_up = job.transformer("Top_Up", at=cell(1, 1))
    orders = server_file(job, "Orders", SEQUENTIAL_FILE, "#psFolders.Outbound#/cash_orders.csv", cell(2, 1))
    job.link(limits, hashed, "limits", _LIMITS)
    counts = job.link(vaults, top_up, "counts", ["BRANCH_CODE char(6) key", "CASH_HELD decimal(12,2)"])
    job.link(hashed, top_up, "insured", _LIMITS, lookup={"BRANCH_CODE": "counts.BRANCH_CODE"})
    amount = "ORDER_AMOUNT decimal(12,2) = insured.CASH_LIMIT - counts.CASH_HELD"
    is_short = "counts.CASH_HELD < insured.CASH_LIMIT"
    job.link(top_up, orders, "orders", [*counts.copy("BRANCH_CODE"), amount], constraint=is_short)
    return job


def write(folder: Path) -> list[Path]:
    path = export(folder, "core_banking/branch_cash.dsx", [])
    path.write_bytes(path.read_bytes() + server_job_bytes(_order_branch_cash()))
    return [path]
