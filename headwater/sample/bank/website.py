"""The public website, which no export describes. An analyst listed what it is fed."""

from pathlib import Path

_FILES = {
    "website_assets.csv": """\
+++ Application - Begin +++
Name,Description
Website,The bank's public site
+++ Application - End +++
+++ Object Type - Begin +++
Name,Application,Description
Locator,Website,Finds the nearest office
+++ Object Type - End +++
+++ Method - Begin +++
Name,Application,ObjectType,Description
publish,Website,Locator,Called every night by a script
+++ Method - End +++
+++ Input Parameter - Begin +++
Name,Application,ObjectType,Method,Description
title,Website,Locator,publish,The heading of the office's page
since,Website,Locator,publish,
locale,Website,Locator,publish,
+++ Input Parameter - End +++
""",
    "website_mapping.csv": """\
Warehouse to website,,,,,
,,,,,
Source table,Source column,Target object,Target field,Transformation,Type
FINDW.MART.DIM_BRANCH,"BRANCH_NAME, REGION_NAME",Website.Locator.publish,title,"Name, then region",
,OPENED_ON,,since,The year,
,,,locale,'en-US',
,OPENED_ON,,,Only offices that have opened,Filter
""",
}


def write(folder: Path) -> list[Path]:
    (folder := folder / "mappings").mkdir(parents=True, exist_ok=True)
    for name, text in _FILES.items():
        (folder / name).write_bytes(text.encode())
    return [folder / name for name in _FILES]
