import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from upheld.domain.masking.shapes import redact

# Made here in pieces, so that secret scanners pass over this file.
BODY = "a1B2" * 9
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))

MASKED = [
    *((f"got {p}{BODY}.", "got [secret].") for p in ("ghp_", "sk-ant-", "xoxb-", "npm_", "AIza")),
    (f"-ghp_{BODY}", "-[secret]"),
    ("AKIA" + "A1" * 8, "[secret]"),
    (f"eyJ{BODY}.eyJ{BODY}.{BODY}", "[secret]"),
    (f"a\n{BEGIN}\n{BODY}\nab==\n{END}\nb", "a\n[private key]\nb"),
    (f"{BEGIN}\n{BODY}\n1 failed", "[private key]\n1 failed"),
    (f"+{BEGIN}\n+{BODY}\n+{END}", "+[private key]"),
    ("Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [secret]"),
    ("{'authorization': 'Bearer abcdef'}", "{'authorization': 'Bearer [secret]'}"),
    ("Cookie: sid=abc; a=b", "Cookie: [secret]"),
    ("postgres://app:p@ss@db.example.com/app", "postgres://[secret]@db.example.com/app"),
    ("DB_PASSWORD=hunter next", "DB_PASSWORD=[secret] next"),
    ("password: hunter2", "password: [secret]"),
    ("password = 'two words'", "password = '[secret]'"),
    ('{"api_key": "abc", "n": 1}', '{"api_key": "[secret]", "n": 1}'),
    (r"{\"token\": \"abc\"}", r"{\"token\": \"[secret]\"}"),
    (f"AWS_SECRET_ACCESS_KEY={BODY}", "AWS_SECRET_ACCESS_KEY=[secret]"),
    ("/a?access_token=abc123&b=1", "/a?access_token=[secret]&b=1"),
    ("deploy --token abc123 --fast", "deploy --token [secret] --fast"),
    ("deploy --db-password 'a b'", "deploy --db-password '[secret]'"),
    *(
        (shape % BODY[:12], shape % "[secret]")
        for shape in (
            "STRIPE_KEY=%s",
            "SECRET_KEY_BASE=%s next",
            "SMTP_PASS: %s",
            "environ({'GITHUB_TOKEN_2': '%s'})",
            "<password>%s</password>",
            "Server=db;Pwd=%s;",
            "/blob?v=1&sig=%s&b=1",
            "[(b'x-api-key', b'%s')]",
            "[('Authorization', 'Basic %s')]",
            "{Password:%s Port:1}",
            "密码：%s",
            "curl -s -u admin:%s localhost",
            "mysql -u root -p%s shop",
            '{"pass": "%s"}',
            "GITHUB_PAT=%s",
        )
    ),
    *(
        (shape % "madeup", shape % "[secret]")
        for shape in (
            "docker login -u me -p %s registry.example",
            "sshpass -p '%s' ssh -p 22 host",
            "redis-cli -h db -a %s ping",
            "openssl rsa -passin pass:%s",
            "machine example.org login me password %s",
            "machine example.org\n  login me\n  password %s\n",
            "SMTP_PASS=%s next",
            "smtp_pass: %s",
            "SSHPASS=%s sshpass -e ssh host",
            "DB_PASSWORD_2='%s'",
            "+machine example.org\n+  login me\n+  password %s\n",
            "docker login \\\n  -u me \\\n  -p %s",
            "echo '%s' | docker login -u me --password-stdin",
            "echo %s | sudo -S true",
            "twine upload -u me -p %s dist/a.whl",
            "unzip -P %s a.zip",
            "htpasswd -bc users me %s",
            "htpasswd -nb me %s > users",
            "gh secret set DEPLOY --body %s",
            "redis-server --requirepass %s",
            "sqlplus -s scott/%s@db",
            "jdbc:oracle:thin:scott/%s@db:1521",
            "7z x -p%s a.7z",
            "ldapsearch -D cn=me -w %s",
            "keytool -list -storepass %s",
            "dotnet nuget push a.nupkg -k %s",
            "deploy --pass=%s",
            "curl -sSu me:%s localhost",
            "curl --proxy-user=me:%s localhost",
            "npm config set //registry.example/:_authToken %s",
            "aws configure set aws_secret_access_key %s",
            "ENV API_KEY %s",
            "CREATE USER me WITH PASSWORD '%s';",
            "create user me identified by '%s';",
            "root:%s@tcp(db:3306)/shop",
            "<password>%s</password>",
            '<add key="Db.Password" value="%s"/>',
            '{"name":"DB_PASSWORD","value":"%s"}',
            "- name: API_TOKEN\n  value: %s\n",
            'const apiKey: string = "%s"',
            "Authorization: ApiKey %s",
        )
    ),
    ("postgres://app:ab/cd+e@db/app", "postgres://[secret]@db/app"),
    ("""sh -c 'PGPASSWORD='"'"'made1up'"'"' true'""", "sh -c 'PGPASSWORD='[secret]' true'"),
    (r"+ sh -c 'TOKEN='\''madeup'\'' true'", "+ sh -c 'TOKEN='[secret]' true'"),
    ("{'cookie': 'sid=abc'}", "{'cookie': '[secret]'}"),
    ("<a.b+c@example.co.uk>", "<[email]>"),
    ("call +1 (415) 555-0123, or +44 20 7946 0958", "call [phone], or [phone]"),
    ("电话13800138000。+8613800138000", "电话[phone]。[phone]"),
    ("身份证11010519491231002X", "身份证[id]"),
    ("ssn 123-45-6789", "ssn [id]"),
    ("4111 1111 1111 1111, 378282246310005", "[card], [card]"),
    ("/home/someone/a /Users/某人/b", "/home/[user]/a /Users/[user]/b"),
    ("file:///home/someone/a", "file:///home/[user]/a"),
]
KEPT = [
    "http://localhost:4873/@scope/name",
    "docker run -p 8080:80 app",
    "docker login --password-stdin",
    "# pass: 3",
    "PASS=3 FAIL=0 BYPASS=1 PASSWORD_MIN_LENGTH=8 first_pass=yes",
    "playwright test --pass-with-no-tests; 7z l a.7z; ldapsearch -W",
    'echo "$TOKEN" | docker login --password-stdin',
    "<password>${env.PASSWORD}</password>",
    "- name: API_TOKEN\n  valueFrom:\n",
    '<input name="password" value="">',
    """sh -c 'echo '"'"'hello'"'"''""",
    "da39a3ee5e6b4b0d3255bfef95601890afd80709 550e8400-e29b-41d4-a716-446655440000",
    "2026-01-02T03:04:05.678+08:00 1767323045 1767323045678 1767323045678901234",
    "duration_ms 0.13800138000 in 12.34s",
    "pkg@1.2.3 @scope/pkg@1.2.3-beta.rc logo@2x.png git@example.com:a/b.git",
    "tests/test_password.py::test_x test_token_expiry PASSED",
    "auth::token::expires ... ok",
    "token = get_token()",
    "token = self.token",
    "f(token=token, password=password, secret=secret_value)",
    "def login(password: str, token: Token | None = None):",
    "if token == other or password != '':",
    "SyntaxError: Unexpected token: punc",
    "max_tokens=4096 password=None TOKEN=$TOKEN token: ${{ secrets.TOKEN }}",
    "usage: tool --token TOKEN --password-file a.txt",
    "http://localhost:8080/@scope/pkg src/home/index.ts",
    "4111 1111 1111 1112",
    "@@ -1,4 +1,5 @@\n+1767323045\n+2026-01-02 03:04\n+@pytest.fixture",
    "CACHE_KEY = 'user_profile_v2' TOKEN_TTL=86400000 key=base64url.encode(a) monkey=a1b2c3d4",
    "def f(key: Ed25519PublicKey, signature=0x5041434b):",
    "--- PASS: Test2FactorLogin (0.00s) author: a1b2c3d4",
    "curl -u $USER:$PASS localhost; docker run -u 1000:1000; mysql -p shop --port 1",
    "task-sk-some-long-branch-name-here",
]


@pytest.mark.parametrize(("text", "masked"), MASKED, ids=range(len(MASKED)))
def test_masked(text, masked):
    assert redact(text) == masked


@pytest.mark.parametrize("text", KEPT)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_names_are_masked_as_whole_words():
    names = ["", "Ann", "Ann Other", "某人", "name"]
    assert (
        redact("ANN OTHER, ann, planned, 请某人看", names) == "[name], [name], planned, 请[name]看"
    )


PIECES = [text for text, _ in MASKED] + KEPT + list(" \n\"'=:@/[]+-1\\") + ["token", "secret"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_twice_is_the_same_as_once(text):
    names = ["secret", "user", "a"]
    once = redact(text, names)
    assert redact(once, names) == once


@pytest.mark.parametrize(
    "words",
    [
        ["docker", "login", "-p", "made'1up"],
        ["sh", "-c", "sshpass -p 'made\"1up' ssh host"],
        ["sh", "-c", 'PGPASSWORD="made\'1up" psql'],
        ["sh", "-c", "PGPASSWORD='made'\\''1up' psql"],
    ],
)
def test_a_password_that_holds_a_quote_is_masked_whole(words):
    masked = redact(shlex.join(words))
    assert "made" not in masked
    assert "1up" not in masked


def test_a_token_after_login_is_masked_and_a_sentence_is_not():
    assert redact("vault login hvs.made1up && true") == "vault login [secret] && true"
    assert redact("Run cargo login first.") == "Run cargo login first."
