"""Hides passwords, the author's login, e-mail addresses and lines of data, line for line."""

import re

from ingest.secrets import MASK, is_secret_name, mask_logins, masked


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


_QUOTED = r"""'((?:[^'\n]|'')*)'|"((?:[^"\n]|"")*)\""""
# Statements in which a bare word after `password=` is the password. Elsewhere it may be a column.
_CONNECTING = _pattern(
    r"""\b(?:libname|filename|connect\s+to|signon|options?|%?let|proc\s+\w+|rsubmit|cas)\b"""
    r"""(?:'[^'\n]*'|"[^"\n]*"|[^;]){0,4000}+|%(?:macro\s+)?\w+\s*\([^;]{0,4000}+|/\*(?:(?!\*/)[\s\S]){0,4000}+"""
)
_OPTION = _pattern(rf"""\b(\w++)\s*=\s*(?:%\w+\(\s*)?(?:{_QUOTED}|([^\s;)'"]+))""")
_LITERAL = _pattern(rf"""\b(\w++)\s*=\s*(?:{_QUOTED})""")
_IN_STRING = _pattern(r"""[;'"]\s*(?:pwd|password)=([^;'"\n]+)""")
_LET = _pattern(r"%let\s+(\w++)\s*=\s*([^;]*)")
_SYMPUT = _pattern(rf"""\bsymputx?\s*\(\s*['"](\w+)['"]\s*,\s*(?:{_QUOTED})""")
_ALWAYS = [
    _pattern(source)
    for source in (
        r"(\{sas(?:\d{3}|enc)\}[\w+/=]+)",
        rf"""\bproc\s+pwencode\b[^;]{{0,200}}?\bin\s*=\s*(?:{_QUOTED})""",
        r"%let\s+(?:etls_userID|_(?:in|out)put\d*_alter)\s*=\s*%nrquote\(([^)\n]*)\)",
        r"(?<![\w.+-])([\w.+-]++@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,})\b(?=['\">\s,;])(?<=\.(?:com|org|net|gov|edu))",
        r"(?<=['\"<])([\w.+-]++@[\w-]+(?:\.[\w-]+)+)(?=['\">])",
    )
]
# The options of a data set, and the passwords among them. READ and WRITE are also names of columns.
_BRACKETED = _pattern(
    r"\b(?!(?:if|and|or|not|on|where|when|ifn|ifc)\b)\w++\s*\((?:[^;()]|\([^;()]{0,2000}+\)){1,2000}+\)"
)
_DATA_SET_PASSWORD = _pattern(
    rf"=\s*\([^()]*\)|\b(?:pw|read|write|alter|encryptkey)\s*=\s*(?:{_QUOTED}|(\w+))"
)
_USER = _pattern(r"%let\s+etls_userID\s*=\s*%nrquote\(([^)\n]+)\)")
_DATA_LINES = _pattern(
    r"(?:^|;)[ \t]*(?:(?:datalines|cards|lines)4[ \t]*;((?:(?!^;;;;)[\s\S])*+)"
    r"|(?:datalines|cards|lines)[ \t]*;[ \t]*((?:\n[^;\n]*+(?=\n))*+))"
)
_SECRET_OPTIONS = ("using", "dbpass", "metapass", "orapw", "bl_password", "webpassword", "proxypassword")
_REFERENCE = re.compile(r"""["']?(?:&+\w+\.?|%superq\(\w+\))+["']?\s*""", re.IGNORECASE)


def _if_secret(match: re.Match[str]) -> str:
    is_secret = is_secret_name(match[1]) or match[1].lower() in _SECRET_OPTIONS
    return masked(match) if is_secret and not _REFERENCE.fullmatch(match[match.lastindex or 0]) else match[0]


def _if_given(match: re.Match[str]) -> str:
    return masked(match) if match.lastindex else match[0]


def _without_data(match: re.Match[str]) -> str:
    group = match.lastindex or 0
    return match[0][: match.start(group) - match.start()] + "\n" * match[group].count("\n")


def mask(text: str) -> str:
    for user in set(_USER.findall(text)) - {MASK}:
        text = re.sub(rf"(?m)^( \* [^:\n]+: +){re.escape(user)}(?= +\*)", rf"\g<1>{MASK}", text)
    text = _DATA_LINES.sub(_without_data, text)
    secrets = _variables_used_as_secrets(text)
    text = _LET.sub(lambda it: masked(it) if it[1].lower() in secrets else _if_secret(it), text)
    text = _CONNECTING.sub(lambda statement: _OPTION.sub(_if_secret, statement[0]), text)
    text = _BRACKETED.sub(lambda options: _DATA_SET_PASSWORD.sub(_if_given, options[0]), text)
    for pattern in (_LITERAL, _SYMPUT):
        text = pattern.sub(_if_secret, text)
    for pattern in (_IN_STRING, *_ALWAYS):
        text = pattern.sub(masked, text)
    return mask_logins(text)


def _variables_used_as_secrets(text: str) -> set[str]:
    """As `p` is in `password="&p"`."""
    uses = re.findall(r"""\b(\w++)\s*=\s*["']?&(\w+)""", text)
    return {
        name.lower() for option, name in uses if is_secret_name(option) or option.lower() in _SECRET_OPTIONS
    }
