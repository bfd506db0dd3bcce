"""Secrets and personal data that are known by their shape.

Ground rules. Every pattern starts at a literal or a word's edge and goes back over a bounded
stretch at most, so time is linear. No mask holds anything that a rule looks for.
"""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

SECRET = "[secret]"
_PRIVATE_KEY = "[private key]"
_MAX_PASSES = 8

_SECRET_FILE = (
    r"(?i)\.env(?!\.(?:example|sample|template|dist)$).*|id_(?:rsa|dsa|ecdsa|ed25519)|\.?netrc"
    r"|(?!(?:example|sample|template)\.).*\.env|\.pgpass|\.pypirc|\.htpasswd|(?:\.git-)?credentials"
    r"|.*\.(?:p12|pfx|ppk|jks|keystore|key)"
)
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z0-9 ]{0,40}-----"
    r"|(?:(?:\s|\\n)++(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++\Z))*+)"  # one that was cut short
)
_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20,}+",
    r"(?:github_pat_|glpat-|pypi-AgE|xox[abeprs]-|xapp-|ya29\.|GOCSPX-)[\w-]{16,}+",
    r"sk-(?=[\w-]{0,40}[0-9A-Z])[\w-]{20,}+",
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}+",
    r"(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}+",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"LTAI[A-Za-z0-9]{12,}+",
    r"AGE-SECRET-KEY-1[A-Z0-9]{50,}+",
    r"AIza[\w-]{35,}+",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    r"eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/[\w/-]++",
    r"(?:bot)?\d{8,10}:AA[\w-]{30,}+",  # Telegram
)
_LABEL = (
    r"(?i:pass(?:word|wd|phrase)|[_-]pwd|db_pass|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|account)[_-]?key)"
)
# Ordinary code uses these words too, so only a value that looks random is masked after one.
_HINT = (
    r"(?i:(?<![a-z])(?:key|secret|token|password|pwd|auth|authorization|sig|signature)"
    r"|_pass|_pat(?==)|\bpass(?=[\"'=])|密码)"
    r"(?:[_-]\w{1,20}+)?"
)
_AFTER_A_QUOTE = (
    r"""(?:["']++[^\s"';|&,.:)\]}/>]++)*+"""  # a quote inside a password does not end it
)
_SHELL_WORD = rf"""(?P<quote>["'])?(?P<it>(?(quote)[^\n"']++|[^\s"';|&]++){_AFTER_A_QUOTE})"""
_OTHER_WORDS = r"(?:(?:[^\n|;&]|(?<=\\)\n){0,200}?\s)??"
_PASSWORD_OPTIONS = (
    rf"\b(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) ++login {_OTHER_WORDS}-p",
    r"\bsshpass (?:-v )?-p",
    rf"\b(?:redis|valkey)-cli {_OTHER_WORDS}(?:-a|--pass)",
    rf"\bmongo(?:sh|dump|restore|import|export)? {_OTHER_WORDS}-p",
    rf"\b(?:sqlcmd|zip|unzip|mosquitto_[ps]ub) {_OTHER_WORDS}-P",
    rf"\b(?:twine upload|7z[az]? [aextl]) {_OTHER_WORDS}-p",
    rf"\bldap[a-z]{{3,6}} {_OTHER_WORDS}-w",
    rf"\b(?:nuget push|openssl enc) {_OTHER_WORDS}-k(?= )",
    r"(?<![\w-])(?:-(?:src|dest)?(?:store|key)pass|--(?:pass|pwd|oauth2-bearer))(?=[ =][^-])",
    r"-Dsonar\.login",
    r"\b(?:vault|cargo) login(?= \w[\w.-]{0,100}\d)",
    r"\bhtpasswd -[a-zA-Z]{0,4}b[a-zA-Z]{0,4}(?: [^\s;|&]++){1,2}(?= [^\s;|&<>])",
    rf"\bgh secret set {_OTHER_WORDS}(?:--body|-b)(?=[ =])",
    r"(?<!\w)requirepass(?= )",
    # A setting's name, and then its value.
    rf"(?:\bconfig(?:ure)? set|\bENV|#define) \S{{0,80}}?{_LABEL}(?= )",
)
_NETRC_GAP = r"\s[\s+-]*+"  # its lines may be those of a diff
_QUOTE_WITHIN_QUOTES = ("'\"'\"'", "'\\''")  # as shlex and as bash write it
_QUOTED = r"""(?:\\.|[^\\\n])"""
_NOT_A_VALUE = (
    r"(?i:none|null|nil|true|false|undefined|str|string|bytes|int|bool)[,.:)\]}]*|\W*"
    r"|\$[A-Z_]+|\$[{(].*|\{.*|<.*>|%s|\[[a-z]+\].*"
)
_CODE = r"[A-Za-z_.]+[,:)\]}]*|[A-Za-z_][\w.]*[(\[].*|[(\[].*|\d{1,3}[,)]*"


class _Rule(NamedTuple):
    """Masks the group named `it`, or else the whole match."""

    mask: str
    pattern: str
    applies: Callable[[re.Match[str]], bool] = bool

    def apply(self, text: str) -> str:
        return re.sub(self.pattern, partial(self._masked, text), text, flags=re.ASCII)

    def _masked(self, text: str, match: re.Match[str]) -> str:
        if not self.applies(match):
            return match[0]
        start, end = match.span("it" if "it" in match.re.groupindex else 0)
        return text[match.start() : start] + self.mask + text[end : match.end()]


def _is_value(match: re.Match[str]) -> bool:
    return not re.fullmatch(_NOT_A_VALUE, match["it"])


def _is_bare_value(match: re.Match[str]) -> bool:
    """Tell `password=hunter` in a log from `token = get_token()` and `f(token=token)` in code."""
    value = match["it"]
    if not _is_value(match):
        return False
    if not re.fullmatch(_CODE, value):
        return True
    if not value.isalpha() or re.fullmatch(_LABEL, value):
        return False
    return match["sign"] == "=" or (":" in match["sign"] and "pass" in match["label"].lower())


def _is_flag_value(match: re.Match[str]) -> bool:
    is_usage_text = re.fullmatch(r"[A-Z_]+\]?|is|to|or|and|flag|option", match["it"])
    return _is_value(match) and not is_usage_text


def _looks_random(match: re.Match[str]) -> bool:
    if match["code"] or re.fullmatch(r"0x\w{1,16}|[A-Z]\w*(?:Key|Token|Types?)", match["it"]):
        return False
    words = re.findall(r"[A-Za-z0-9]{8,}", match["it"])
    return any(re.search(r"\d[A-Za-z]", word) for word in words)


def _is_card(match: re.Match[str]) -> bool:
    digits = [int(digit) for digit in reversed(match[0]) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _is_phone(match: re.Match[str]) -> bool:
    # At the start of a line, plus and bare digits are more likely an added line of a diff.
    starts_line = match.string[match.start() - 1 : match.start()] in ("", "\n")
    count = sum(map(str.isdigit, match[0]))
    return 10 <= count <= 15 and not (starts_line and count < 11)


_BEFORE_NUMBER = r"(?<![\w-])(?<!\d\.)"
_AFTER_NUMBER = r"(?!\w|[.-]\d)"

_SECRETS = (
    _Rule(_PRIVATE_KEY, _KEY_BLOCK),
    _Rule(SECRET, rf"(?:(?<![\w-])|(?<=\\n)|(?<=^-)|(?<=\n-))(?:{'|'.join(_TOKENS)})"),
    _Rule(SECRET, r"://(?P<it>[^\s/:@\"'\[]*+:[^\s/\"']{1,256}|[\w-]{20,}+)@"),
    # A password may hold a slash. A port and a path, as in `host:80/@scope`, is no password.
    _Rule(
        SECRET,
        r"://(?P<it>[\w.%+-]*+:(?!\d{1,5}[/?#]|\$)[^\s@\"']{1,256}+)@(?=[\w\[-])",
    ),
    _Rule(
        SECRET,
        rf"(?:{'|'.join(_PASSWORD_OPTIONS)})[ =]?{_SHELL_WORD}",
        _is_flag_value,
    ),
    _Rule(
        SECRET,
        rf"\becho (?:-n )?{_SHELL_WORD}[\"']? ?\| ?"
        rf"(?:sudo -S|{_OTHER_WORDS}--(?:password-stdin|with-token))",
        _is_value,
    ),
    _Rule(
        SECRET,
        # SQL
        r"(?:\bPASSWORD|(?i:\b(?:with|login|encrypted) password|\bidentified (?:with \w++ )?by)) "
        r"'(?P<it>[^\n']++)'",
        _is_value,
    ),
    _Rule(SECRET, r"\b\w++:(?P<it>[^\s@\"']{1,256}+)@tcp\(", _is_value),  # Go
    _Rule(
        SECRET,
        # Oracle
        rf"(?:\bsqlplus {_OTHER_WORDS}|:thin:)\w++/(?P<it>[^\s@\"']{{1,256}}+)@",
        _is_value,
    ),
    _Rule(
        SECRET,
        r"(?i:password)>(?P<it>[^\n<]{1,256}+)</[\w:]{0,40}(?i:password)>",
        _is_value,
    ),
    _Rule(
        SECRET,
        # a pair of `name` and `value`, in XML, JSON or YAML
        rf"(?:name|key)\"?[=:] ?\"?[\w.:-]{{0,60}}?{_LABEL}\"?,?[\s+-]{{0,40}}+\"?value\"?[=:] ?"
        rf"{_SHELL_WORD}",
        _is_value,
    ),
    _Rule(SECRET, rf"(?<=[ =\"'])pass:(?=\S){_SHELL_WORD}", _is_value),
    _Rule(
        SECRET,
        rf"(?:\bmachine\s++\S++|\bdefault){_NETRC_GAP}"
        rf"(?:(?:login|account)\s++\S++{_NETRC_GAP}){{0,2}}"
        rf"password[ \t]++{_SHELL_WORD}",  # a netrc file
        _is_flag_value,
    ),
    _Rule(
        SECRET,
        r"(?:(?:_|DB|SSH)PASS=|_PW=|(?i:(?:smtp|mail|ftp|db|admin)_pass)(?:=|: )"
        rf"|PASSWORD_(?:\d++|PROD|DEV|STAGING)=){_SHELL_WORD}",
        _is_value,
    ),
    _Rule(
        SECRET,
        r"(?i:authorization)\\?[\"']?(?:: ?|=)\\?[\"']?"
        r"(?:(?i:bearer|basic|token|digest|api-?key|bot) )?+(?P<it>[\w.~+/=-]{6,}+)(?![(\[])",
        _is_value,
    ),
    _Rule(SECRET, r"Bearer (?=[\w.~+/-]{0,40}\d)(?P<it>[\w.~+/=-]{12,}+)"),
    _Rule(
        SECRET,
        r"(?i:cookie)(?:: |[\"'][:,] ?b?[\"'])(?P<it>[\w.-]++=[^\n\"']++)",
    ),
    _Rule(
        SECRET,
        rf"curl {_OTHER_WORDS}(?:-[fikLsSv]{{0,6}}[uU] ?|--(?:proxy-)?user[ =])"
        r"[\"']?[\w.@-]*+:(?P<it>[^\s\"']++)",
        _is_value,
    ),
    _Rule(
        SECRET,
        rf"(?:mysql|mariadb)[a-z-]{{0,9}} {_OTHER_WORDS}-p[\"']?(?P<it>[^\s\"']++)",
        _is_value,
    ),
    _Rule(
        SECRET,
        rf"{_LABEL}(?:\\?[\"'])?\]?(?:: &?(?i:str(?:ing)?))?[ \t]*+(?::=|=>|[:=])[ \t]*+"
        r"b?(?P<quote>\\?[\"'])"
        rf"(?P<it>(?:(?!(?P=quote)){_QUOTED})*+(?:(?P=quote)\w[^\s\"']*+)*+)",
        _is_value,
    ),
    _Rule(
        SECRET,
        rf"(?P<label>{_LABEL})(?P<sign>[ \t]*+=[ \t]*+|:[ \t]++)(?![=>]|b?\\?[\"'])"
        r"(?P<it>[^\s\"'&;]++)",
        _is_bare_value,
    ),
    _Rule(
        SECRET,
        rf"(?<![\w-])--[\w-]{{0,30}}?{_LABEL} ++(?P<quote>[\"'])?(?!-)"
        r"(?P<it>(?(quote)[^\n\"']++|[^\s\"']++))",
        _is_flag_value,
    ),
    _Rule(
        SECRET,
        rf"{_HINT}(?:\\?[\"']?[ \t]?[:=：>]|[\"'],(?= ?b?[\"']))[ \t]?(?:b?\\?[\"'])?"
        r"(?:Basic |Bearer )?(?P<it>[\w+/=%-]{8,}+)(?P<code>[(\[]|\.\w)?",
        _looks_random,
    ),
)
_PERSONAL_DATA = (
    _Rule(
        "[email]",
        r"(?<![\w.%+-])[+-]*+(?!git@)(?P<it>\w[\w.%+-]*+@(?!\dx\.|\d+\.\d)"
        r"(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24})(?![\w-])",
    ),
    _Rule(
        "[user]",
        r"(?:(?<![\w.])/(?:home|Users)/|\b[A-Za-z]:\\{1,2}Users\\{1,2})"
        r"(?P<it>(?u:\w[\w.-]*+))",
    ),
    _Rule(
        "[id]",
        rf"{_BEFORE_NUMBER}(?:[1-8]\d{{5}}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])\d{{3}}[\dXx]"
        rf"|(?!000|666|9)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}}){_AFTER_NUMBER}",
    ),
    _Rule(
        "[card]",
        rf"{_BEFORE_NUMBER}(?:(?:[45]\d|6[0245]|35|2[2-7])\d\d([ -]?)\d{{4}}\1\d{{4}}\1\d{{4}}"
        rf"|62\d{{17}}|3[47]\d\d([ -]?)\d{{6}}\2\d{{5}}){_AFTER_NUMBER}",
        _is_card,
    ),
    _Rule(
        "[phone]",
        r"(?<![\w+])\+(?!\d{4}-\d\d-|\d+\.\d+(?![\d.]))[1-9]\d{0,14}+"
        r"(?:[ .-]?\(\d{1,4}\) ?\d{1,8}+)?(?:[ .-]\d{1,11}+){0,5}(?![\w:])",
        _is_phone,
    ),
    _Rule(
        "[phone]",
        rf"{_BEFORE_NUMBER}1[3-9]\d([ -]?)\d{{4}}\1\d{{4}}{_AFTER_NUMBER}",
    ),
)
MASKS = r"\[(?:secret|private key|email|user|id|card|phone|name)\]"


def redact(text: str, names: Collection[str] = ()) -> str:
    """`text` with secrets, personal data and each of `names` masked. Twice is the same as once."""
    return _masked(text, (*_SECRETS, *_PERSONAL_DATA, *_name_rules(names)))


def without_secrets(text: str) -> str:
    return _masked(text, _SECRETS)


def is_secret_file(path: str) -> bool:
    """Whether it is named like a file of secrets, whose values may have no label and no shape."""
    return re.fullmatch(_SECRET_FILE, path.rpartition("/")[2]) is not None


def _masked(text: str, rules: Sequence[_Rule]) -> str:
    # Quoting for a shell can part a secret from its label, or cut it in two.
    plain = _unquoted(text)
    if plain != text and (masked := _under(rules, plain)).count(SECRET) > plain.count(SECRET):
        text = masked
    masked = _under(rules, text)
    plain = _unquoted(masked)
    if plain != masked and (plain_masked := _under(rules, plain)) != plain:
        return plain_masked
    return masked


def _unquoted(text: str) -> str:
    for _ in range(_MAX_PASSES):
        for spelling in _QUOTE_WITHIN_QUOTES:
            text = text.replace(spelling, "'")
    return text


def _under(rules: Sequence[_Rule], text: str) -> str:
    # A mask makes new word edges, which can uncover a neighbour that was glued to it.
    for _ in range(_MAX_PASSES):
        before = text
        for rule in rules:
            text = rule.apply(text)
        if text == before:
            break
    return text


def _name_rules(names: Collection[str]) -> list[_Rule]:
    longest_first = sorted({name.strip() for name in names} - {""}, key=lambda n: (-len(n), n))
    if not longest_first:
        return []
    either = "|".join(map(_as_whole_word, longest_first))
    return [_Rule("[name]", rf"{MASKS}|(?P<it>{either})", lambda match: bool(match["it"]))]


def _as_whole_word(name: str) -> str:
    """Latin names must stand alone; Chinese ones are written with no space around them."""
    before = "(?<![A-Za-z0-9])" if name[0].isascii() else ""
    after = "(?![A-Za-z0-9])" if name[-1].isascii() else ""
    return f"{before}(?ui:{re.escape(name)}){after}"
