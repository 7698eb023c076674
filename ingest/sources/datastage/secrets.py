"""Which names promise a secret."""

import re
from functools import lru_cache

# Every secret name holds one of these. They are searched as substrings, which is fast.
STEMS = (
    *("pass", "pw", "psw", "secret", "token", "cred", "kennwort", "wachtwoord", "contrase", "senha"),
    *("mdp", "clave", "haslo", "parol", "senord", "salasana", "sifre", "heslo"),
    *("_key", "apikey", "sskey", "tekey", "ntkey", "onkey"),
)

_SECRET = re.compile(
    r"pass_?(?:word|wort|wd|phrase|code)|pwd|pswd|psw_|secret(?!ar)|credential|kennwort|wachtwoord"
    r"|contrase|mot_?de_?passe|l.senord|salasana"
    r"|(?:api|access|private|account|encryption|license|auth|sas)_?key"
    r"|(?:(?<!by)(?<!com)(?<!sur)pass|token|senha|mdp|_pw|_clave|_haslo|_parola?|_sifre|_heslo|_creds?)_[\d_]*$"
    r"|_(?:pw|mdp|senha)_|_(?:db|ora|ftp|user)pw_"
)
# The last word of a name that is about a secret without being one: PasswordFile, PWD_TABLE.
_ABOUT = re.compile(
    r"_(?:file|filename|path|dir|url|flag|flg|ind|date|dt|table|column|type|length|count|name|user|username"
    r"|schema|server|host|policy|expired|expiry|status|required|prompt)_$"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|\W+")


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """
    >>> [is_secret_name(name) for name in ("ParPwdOds", "db.pass", "PASSENGER", "PasswordFile")]
    [True, True, False, False]
    """
    words = f"_{_WORD_BREAK.sub('_', name).lower().strip('_')}_"
    return _SECRET.search(words) is not None and _ABOUT.search(words) is None
