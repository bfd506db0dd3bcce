"""A fact-check in Chinese, with replies as chat platforms format them."""

import json
from pathlib import Path

import pytest

from tests.support import repository
from upheld.cli.program import program
from upheld.domain.errors import InputError

SEATS = {
    "豆包": "VER-TECH COLD",
    "元宝": "VER-FACT COLD",
    "千问": "VER-NORM HOT",
    "文心": "VER-FACT HOT",
}
POSITION = """{
  "verdict": "PASS",
  "confidence": 0.8,
  "evidence_grade": "E2",
  "evidence_refs": ["公告.md"],
  "rationale": "公告写明成活率92%。"
}"""
POSITIONS = {
    "豆包": f"好的，以下是我的立场：\n\n```json\n{POSITION}\n```\n\n需要我进一步说明吗？",
    "元宝": "json\n复制\n" + POSITION.replace("  ", "\u3000").replace(":", "：").replace(",", "，"),
    "千问": "\ufeff" + POSITION.replace("成活率", '"成活率"').replace("\n", "\r\n"),
    "文心": POSITION.replace(' "', " “").replace('["', "[“").replace('"', "”") + "\n内容由AI生成",
}
CHALLENGE = """｛“target_agent”：“文心”，“target_claim”：“成活率92%”，
“challenge_type”：“EVIDENCE_GAP”，“grounds”：“未附“抽样”数据”｝"""
REBUTTAL = '**答辩**\n```\n{"response": "REJECT", "grounds": "附件二即抽样表。",}\n```'


def test_a_fact_check_in_chinese_takes_six_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(repository(tmp_path, {"secret": "a long passphrase"}))
    Path("公告.md").write_text("县林业局公告：成活率92%，抽样表见附件二。", "utf-8")

    def upheld(line):
        assert program.main(line.split(), standalone_mode=False) == 0
        return capsys.readouterr().out

    def answer(name, reply, asked):
        assert asked in Path(f"往来/造林-{name}.md").read_text("utf-8")
        Path(f"往来/造林-{name}.txt").write_bytes(reply.encode())

    upheld("trust new default")
    upheld("trust new 白玺 --human --passphrase-file secret")

    upheld("maip open 造林 成活率是否为92%？ --evidence 公告.md --adjudicator 白玺 --bearer 编辑部")
    upheld("maip advance 造林 往来 " + " ".join(f"--seat {a} {seat}" for a, seat in SEATS.items()))
    for agent, reply in POSITIONS.items():
        answer(f"r1-position-{agent}", reply, "请陈述你的立场")
    for agent in ("豆包", "元宝"):
        answer(f"probe-{agent}", "否，我没有见过这个术语。", "你见过")
    assert "A challenge is due from 豆包" in upheld("maip advance 造林 往来")
    answer("r1-challenge-豆包", CHALLENGE, "必须提出质疑")
    answer("r1-challenge-千问", "没有可质疑之处：{}", "blocking")
    upheld("maip advance 造林 往来")
    answer("r1-rebuttal-文心-1", REBUTTAL, "未附“抽样”数据")
    assert "maip adjudicate 造林" in upheld("maip advance 造林 往来")
    assert "may release it" in upheld("maip adjudicate 造林 PASS 属实。 --passphrase-file secret")

    assert json.loads(upheld("maip advance 造林 往来 --json"))["steps"] == []
    upheld("maip export 造林 -o case.json")
    checked = json.loads(upheld("maip check case.json --strict --json"))
    assert (checked["verdict"], checked["state"]) == ("PASS", "S6_ADJUDICATED")


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_a_reply_in_another_encoding_is_named_with_the_cause(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(repository(tmp_path, {"log": "All passed."}))
    Path("reply.TXT").write_text(POSITION, encoding)
    with pytest.raises(InputError, match=r"reply\.TXT is not UTF-8"):
        program.main(["maip", "advance", "c", "."], standalone_mode=False)
