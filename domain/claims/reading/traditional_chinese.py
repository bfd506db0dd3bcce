"""Traditional Chinese. Its characters are read as the simplified ones, so that all of `chinese`
holds for it too. Listed here, in simplified spelling, are the words that differ besides.
"""

from upheld.domain.claims.reading.roles import BUILD, TYPES, Role, lexicon

# Each pair is a traditional character and its simplified form, for those that the tables use.
_PAIRS = """測测 試试 單单 歸归 編编 譯译 構构 碼码 檢检 靜静 態态 風风 規规 範范 類类 驗验 錯错
    誤误 報报 腳脚 環环 數数 據据 錄录 賬账 帳账 號号 頁页 連连 鈕钮 斷断 過过 綠绿 變变 乾干 淨净
    無无 敗败 掛挂 時时 沒没 潰溃 紅红 來来 問问 題题 異异 經经 證证 決决 還还 餘余 遺遗 運运 執执
    復复 創创 寫写 動动 調调 補补 刪删 註注 釋释 寬宽 遠远 倉仓 畢毕 務务 圍围 護护 暫暂 應应 該该
    當当 將将 會会 請请 確确 議议 預预 計计 說说 論论 準准 備备 須须 標标 讓让 為为 嗎吗 後后 話话
    聲声 稱称 辦办 續续 劃划 關关 個个 條条 項项 現现 結结 順顺 與与 並并 歷历 導导 這这 屬属 壞坏
    別别 實实 檔档 專专 開开 發发 兩两 總总 區区 樹树 機机 內内 裡里 臺台 僅仅"""
SIMPLIFIED = str.maketrans({pair[0]: pair[1] for pair in _PAIRS.split()})

_OF_KIND = (
    (Role.CHECK, BUILD, "建置"),
    (Role.CHECK, TYPES, "型别检查"),
    (Role.PROBLEM, TYPES, "型别错误"),
)
_PLAIN = {
    Role.THING: "档案 资料 设定",
    Role.FAIL: "逾时 当掉",
    Role.WROTE: "已建立 建立了 已储存",
    Role.GIT: "程式码 储存库",
    Role.WORK: "实作",
}

WORDS = lexicon(_PLAIN, _OF_KIND)
