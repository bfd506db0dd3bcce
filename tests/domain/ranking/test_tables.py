import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.domain.contracts.parsing import parse_contract
from upheld.domain.errors import InputError
from upheld.domain.ranking.dates import read_moment, read_span
from upheld.domain.ranking.outcome_files import look_alikes, read_outcomes
from upheld.domain.ranking.outcomes import AgentOutcome

CLEAN = "agent,task,success\nZoë,1,true\nb,2,false\n"
LINES = '{"agent": "Zoë", "task": 1, "success": true}\n{"agent": "b", "task": "2", "success": 0}\n'
OUTCOMES = [AgentOutcome("Zoë", "1", True), AgentOutcome("b", "2", False)]
NOW = datetime(2026, 3, 31, tzinfo=UTC)
MARCH_13 = datetime(2026, 3, 13, tzinfo=UTC)


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_outcomes(content, "f", **options).outcomes


def times(*cells):
    rows = "".join(f"a;1;{cell}\n" for cell in cells)
    return [outcome.time for outcome in read(f"agent;success;date\n{rows}")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " ,,\r\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("ë", "e\u0308"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        '[Draft] Results, by "agent\n\n,,\n' + CLEAN,
        "agent,task,success\n\nZoë,1,1\n,,\n  \n,,,,,\nagent,task,success\nb,2,0\nc,3,UNKNOWN\n",
        ' SUCCESS ;Note;Task ID;"Agent"\nWAHR;"x;\n""y""";1;Zoë\n0,0;;2;"b" \n',
        "model,agent,task,result,success\nm,Zoë,1,7,Yes\nm,b,2,8,FAIL\n",
        "agent,task,success\nZoë,1,success\nb,2,failure\n",
        "agent,task,status\nZoë,1,通过\nb,2,失败\n",
        "模型,任务,结果\nZoë,1,成功\nb,2,未通过\n",
        "agent,task,status,passed\nZoë,1,done,1\nb,2,ok,0\n",
        CLEAN.replace("true", "\x1b[32mPASS\x1b[0m").replace("false", "\uff10"),
        CLEAN.encode().replace(b"success", b"success,caf\xe9"),
        CLEAN.replace("Zoë", "\x1b[32mZoë\x1b[0m\u200b\0"),
        f"```csv\n{CLEAN}```\n",
        f"```json\n{LINES}```\n",
        LINES,
        LINES.replace("\n", "\r\n\r\n").replace("agent", "Agent").encode("utf-8-sig"),
        "[\n" + ",".join(LINES.splitlines()) + "]",
    ],
)
def test_a_file_as_it_is_saved_gives_the_clean_result(saved):
    assert read(saved) == OUTCOMES


def test_names_that_look_alike_are_pointed_out():
    names = ["alpha", "alpha.", "\uff41lpha", "gpt-4.1", "gpt-41"]
    assert look_alikes(names) == [names[:3]]


@pytest.mark.parametrize(
    "cell", ["Error: rate limit", "timeout", "TIMED_OUT", "Error", "n/a", "#N/A", "", " ", "超时"]
)
def test_a_row_with_no_score_is_left_out_and_counted(cell):
    saved = f"{CLEAN}b,3,{cell}\n,,\nb,4\nc,3,{cell}\n"
    assert read_outcomes(saved.encode(), "f") == (OUTCOMES, {"b": 2, "c": 1})


@pytest.mark.parametrize("saved", ["", "\n,,\n", "[]", "agent,success\n", b"\xef\xbb\xbf"])
def test_a_file_with_no_rows_has_no_outcomes(saved):
    assert read(saved) == []


@pytest.mark.parametrize(
    "saved", ["agent,success\na,1", "agent,success,task\na,1", '{"agent":"a","success":1.0}']
)
def test_the_task_may_be_absent(saved):
    assert read(saved) == [AgentOutcome("a", None, True)]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("Title\n\n" + CLEAN + "c,3,maybe", "f, row 6: success is 'maybe'"),
        (CLEAN + "c,3,0.5", "row 4: success is '0.5'"),
        (CLEAN + ",3,1", "row 4: the agent is empty"),
        (CLEAN + "c,3,1,0", "row 4: it has more cells"),
        ('agent,success,note\na,1,"oops\nb,0,\n', "row 2: a quote is opened"),
        pytest.param(CLEAN + '"' + "x" * 200_000, "row 4: field larger", id="long"),
        ("Title\nagent,task,score\na,1,1", "row 2: nothing is named `success`"),
        ("a,1,true", "nothing is named `agent` or `success`"),
        ("agent,success,Success\na,1,0", "`success` is named twice"),
        (CLEAN.encode("cp1252"), "row 2: the agent's name is not in UTF-8"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
        (b"PK\x03\x04...", "workbook"),
        (LINES + '\n{"agent": "c"', "row 4: this is not JSON"),
        (LINES + '{"agent": "c"}', "row 3: nothing is named `success`"),
        (LINES + '{"agent": ["c"], "success": 1}', "row 3: .* single value"),
        (LINES + "7", "row 3: this is not an object"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ("agent,success,time\na,1,2026-02-30", "row 2: '2026-02-30' is not a date"),
        ("agent,success,time\na,1,01/02/2026", "row 2: '01/02/2026' is ambiguous"),
    ],
)
def test_what_cannot_be_read_says_where_and_why(saved, message):
    with pytest.raises(InputError, match=message):
        read(saved)


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-13", "2026/3/13", "20260313", "13.03.2026", "3/13/26", "13-Mar-26"),
        *("Friday, March 13th, 2026", "13 Mar 2026 00:00:00 GMT", "3/13/2026 12:00 AM"),
        *("2026-03-13T02:00:00+02:00", "2026-03-13 0:00 UTC", "13/03/2026 01:00 +0100"),
        *("46094", "1773360000", "1773360000000"),
    ],
)
def test_a_date_is_read_however_it_is_spelt(cell):
    assert times(cell, "") == [MARCH_13, None]


def test_one_date_settles_the_order_of_its_column():
    assert times("01/02/2026", "13/03/2026") == [datetime(2026, 2, 1, tzinfo=UTC), MARCH_13]
    assert times("01/02/2026", "03/13/2026") == [datetime(2026, 1, 2, tzinfo=UTC), MARCH_13]
    with pytest.raises(InputError, match="ambiguous"):
        times("01/02/2026", "03/13/2026", "13/03/2026")


def test_times_that_are_not_needed_cannot_refuse_a_file():
    assert read("agent,success,time\na,1,12.5", timed=False) == [AgentOutcome("a", None, True)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.text("ab,;|\"'{é", min_size=1), st.just("t"), st.booleans())),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_saves_is_read_back(rows, separator, encoding):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("agent", "task", "success"), *rows])
    assert read(saved.getvalue().encode(encoding)) == [AgentOutcome(*row) for row in rows]


def test_a_moment_is_a_date_or_a_span_back_from_now():
    assert read_span(" 1.5 Days") == timedelta(hours=36)
    for text in ("2026-03-13", "18d", "432h", "18 days ago"):
        assert read_moment(text, NOW) == MARCH_13


@pytest.mark.parametrize(
    "text", ["", "30", "0d", "-1d", "3mo", "2026", "9999y", "9" * 400 + "d", "1/2/26"]
)
def test_a_period_that_is_unclear_or_out_of_range_is_refused(text):
    with pytest.raises(InputError):
        read_moment(text, NOW)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        *[("90s", 90), ("15m", 900), ("15 MIN", 900), ("2 minutes", 120), ("1.5h", 5400)],
        *[("7d", 604_800), ("2w", 1_209_600), ("3  days ago", 259_200), ("1y", 31_536_000)],
    ],
)
def test_the_contract_and_the_ranking_read_a_span_alike(text, seconds):
    contract = parse_contract(f'[checks.t]\nrun = "true"\nmax_age = "{text}"'.encode())
    assert contract.check("t").max_age == read_span(text).total_seconds() == seconds
    assert read_moment(text, NOW) == NOW - timedelta(seconds=seconds)


def test_a_bare_number_is_seconds_unless_a_date_is_possible():
    assert read_span("46094") == timedelta(seconds=46094)
    assert read_moment("46094", NOW) == MARCH_13
