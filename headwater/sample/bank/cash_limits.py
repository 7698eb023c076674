"""A linking rule that bridges a spreadsheet: Treasury types its limits into the branch directory."""

from pathlib import Path

from headwater.sample.bank.site import PROJECT, save

_RULES = f"""<?xml version="1.0" encoding="UTF-8"?>
<ruleSet name="Treasury spreadsheet">
  <sourceResource name="{PROJECT}"/>
  <targetResource name="{PROJECT}"/>
  <rule name="Directory to cash limits" direction="SourceToTarget">
    <sourceFilter>
      <element class="File" condition="Name = '/data/finance/outbound/branch_directory.csv'">
        <element class="Field"/>
      </element>
    </sourceFilter>
    <targetFilter>
      <element class="File" condition="Name = '/data/finance/landing/cash_limits.csv'">
        <element class="Field"/>
      </element>
    </targetFilter>
    <link condition="source.Name = target.Name"/>
  </rule>
</ruleSet>
"""


def write(folder: Path) -> list[Path]:
    return [save(folder, "rules/treasury_spreadsheet.xml", _RULES)]
