"""Glossary files for tests, and the glossary as plain values."""

import io

import xlsxwriter

from catalog.assets import load_assets
from catalog.glossary.fields import fields_at
from catalog.models import Note
from catalog.moments import now

DDL = """
CREATE TABLE FIN.INVOICE (NET INT, TAX INT);
CREATE TABLE OLD.INVOICE (NET INT);
"""
IN_DW = {"options": {"dialect": "oracle", "database": "DW"}}


def written():
    """{"Finance/Net": {"Description": {…}}}: all that people wrote, without ids."""
    notes, fields = list(Note.objects.standing()), fields_at(now())
    assets = load_assets((id for note in notes for id in (note.subject, note.target)), now())
    found = {}
    for note in notes:
        if note.subject in assets and note.field in fields and note.target in (None, *assets):
            its = found.setdefault("/".join(assets[note.subject].path), {})
            if note.field not in ("name", "parent"):
                value = "/".join(assets[note.target].path) if note.target else note.text
                its.setdefault(fields[note.field].label, set()).add(value)
    return found


def refusals(request):
    assert request.error == ""
    return {item.line: item.message for item in request.items.filter(outcome="refused")}


def workbook(**sheets):
    output = io.BytesIO()
    options = {"strings_to_formulas": False, "default_date_format": "dd/mm/yyyy"}
    with xlsxwriter.Workbook(output, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return output.getvalue()


def ibm_xml(body):
    return f'<glossary xmlns="http://www.ibm.com/is/bg/importexport" version="1.6">\n{body}</glossary>'
