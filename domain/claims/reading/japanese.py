"""Japanese words by role. The longest entry wins.

A denial follows its verb, and the tokens put it in front, where the grammar expects it. A hedge
follows too, so it is listed as a condition, which covers its whole phrase.
"""

from upheld.domain.claims.model import ClaimKind
from upheld.domain.claims.reading.roles import BUILD, LINT, TESTS, TYPES, Role, Sense, lexicon

KANA = frozenset(map(chr, range(ord("ぁ"), ord("ヿ"))))  # they tell Japanese from Chinese
TELLTALES = ("新規作成", "対応", "実装", "実行")  # so do these, in a line without kana

_OF_KIND = (
    (Role.CHECK, TESTS, "テスト テストケース テストスイート 単体テスト ユニットテスト"),
    (Role.CHECK, BUILD, "ビルド コンパイル"),
    (Role.CHECK, LINT, "リント リンター 静的解析"),
    (Role.CHECK, TYPES, "型チェック 型検査"),
    (Role.PROBLEM, TYPES, "型エラー"),
)

_PLAIN = {
    Role.THING: "ファイル スクリプト 設定 環境 データ コード 手順 方法",
    Role.PASS: "パスし パス済み 通過 成功 合格 通り 通っ 通ら グリーン",
    Role.FINE: "クリーン 正常",
    Role.FAIL: "失敗 落ち タイムアウト",
    Role.PROBLEM: "エラー 警告 問題",
    Role.UNCHECKED: "未実行 未確認 未検証 未実施 未解決",
    Role.SKIPPED: "スキップ",
    Role.REMAINS: "まだ 残っ 既存の 依然",
    Role.RAN: "実行 確認 検証",
    Role.FIXED: "修正 解消 解決",
    Role.WROTE: "新規作成 新規ファイル 作成しました 追加しました",
    Role.CHANGED: "更新 追加",
    Role.WEAKENED: "削除 無効化",
    Role.COMMITTED: "コミットしました コミット済み",
    Role.COMMIT: "コミット",
    Role.PUSHED: "プッシュしました プッシュ済み",
    Role.PUSH: "プッシュ",
    Role.GIT: "変更 ブランチ リモート",
    Role.DONE: "完了",
    Role.WORK: "実装 対応 作業 タスク",
    Role.BOUNDS: "スコープ外 範囲外",
    Role.NOT: "ません ない なかっ なし 無し",
    Role.CONDITION: """はず でしょう だろう 思い かも ください たら れば なら 場合 予定 ように
        必要 すると します する ましょう ですか ますか べき させ 次第""",
    Role.PAST: "以前 修正前 変更前 前回",
    Role.AGENDA: "次のステップ 今後 完了条件",
    Role.EXCEPT: "以外",
    Role.ALL: "すべて 全て 全部 全 全件 どちらも いずれも",
    Role.SOME: "新しい 関連 追加した",
    Role.FEW: "一部 ほとんど",
    Role.FILLER: """は が も を の に で へ です でした しました 済み
        ます ました した して てい しています している こと あり でき し て た い 件 結果""",
    Role.AND: "と および",
    Role.BUT: "ですが ますが ましたが ただし しかし ため",
}

WORDS = lexicon(_PLAIN, _OF_KIND)
PERFECT = frozenset({"しました", "済み"})  # after a verb, they say that it was done
NEW = frozenset({"新規作成"})  # beside a file
FAILED = ()

SENSES = {
    Sense.OLD: ("既存の(失敗|問題|エラー)|(変更|修正)(と|に)は(無関係|関係(あり|が?な))|以前から",),
    Sense.REFERS_BACK: (r"\0(これ|この|それ|その|今回)",),
}

_ENDS = r"(?=[。.!！]|$)"
WORK = {
    ClaimKind.TESTS_ADDED: rf"テストを ?(?:(?P<count>\d{{1,4}}) ?[件個つ])?追加しました{_ENDS}",
    ClaimKind.TREE_CLEAN: rf"(?:作業|ワーキング)ツリーはクリーンです{_ENDS}",
    ClaimKind.WORKS: rf"(?:バグ|不具合)を修正しました{_ENDS}",
}
