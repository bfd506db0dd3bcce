"""Chinese words by role. The longest entry wins.

Traditional characters are read as the simplified ones, so every table is in simplified spelling.
"""

from upheld.domain.claims.model import ClaimKind
from upheld.domain.claims.reading.roles import (
    BUILD,
    LINT,
    TESTS,
    TYPES,
    Role,
    Sense,
    entries,
    lexicon,
)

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
    (Role.CHECK, TESTS, "测试 用例 测试用例 单测 测试套件 回归"),
    (Role.CHECK, BUILD, "编译 构建 打包"),
    (Role.CHECK, LINT, "代码检查 静态检查 风格检查 代码规范检查"),
    (Role.CHECK, TYPES, "类型检查 类型校验"),
    (Role.PROBLEM, TYPES, "类型错误 类型报错"),
)

_PLAIN = {
    Role.THING: "脚本 配置 环境 数据 文件 目录 账号 页面 连接 按钮",
    Role.TEST_PART: "断言 快照",
    Role.PASS: "通过 全绿 绿了 变绿 过了 全过 跑通 成功",
    Role.FINE: "正常 干净 无误",
    Role.FAIL: "失败 挂了 超时 不过 没过 未过 崩溃 红了 跑不起来 跑不通",
    Role.PROBLEM: "错误 报错 警告 告警 问题 异常",
    Role.UNCHECKED: "未测试 未经测试 没测 待验证 未解决",
    Role.SKIPPED: "跳过 略过",
    Role.REMAINS: "仍 仍然 仍有 还有 依然 还剩 剩余 遗留 还是 既有",
    Role.RAN: "跑 运行 执行 验证 重跑",
    Role.FIXED: "修复 修好 解决 修正 消除 修掉",
    Role.WROTE: "已创建 创建了 已写入 写入了 已生成 生成了 已保存 新建了 已新建 新增了 写到了",
    Role.CHANGED: "更新 修改 改动了 改了 调整 添加 补充 重新生成",
    Role.WEAKENED: "删除 删掉 删了 移除 去掉 禁用 注释掉 放宽 排除 屏蔽 忽略",
    Role.COMMITTED: """已提交 已经提交 提交了 提交成功 提交完成 已本地提交 已成功提交 提交好了
        已经落地""",
    Role.COMMIT: "提交",
    Role.PUSHED: """已推送 已经推送 推送了 推送成功 推送完成 推送到了 已推到 推到了 已成功推送
        推上去了""",
    Role.PUSH: "推送",
    Role.GIT: "分支 远程 远端 仓库 改动 代码 更改 变更",
    Role.DONE: "完成 完成了 搞定 改好了 做完了 做好了 完毕",
    Role.WORK: "任务 功能 工作 实现 开发",
    Role.BOUNDS: "超出范围 范围之外 范围外 受保护 超出了范围",
    Role.NO: "无 零",
    Role.NOT: "没 没有 未 不 尚未 还没 无法 未能 没能 不能 暂未 没法",
    Role.NO_LONGER: "不再",
    Role.HEDGE: """应该 应当 可能 将 会 请 需要 确保 建议 预计 按理说 理论上 准备 打算 接下来 下一步
        看看 希望 必须 估计 大概 可以 即可 要求 目标 让 正在 我再 为了 等待 以便
        似乎 看起来 好像""",
    Role.CONDITION: """如果 是否 若 一旦 只要 只有 除非 能否 吗 才 通过后 成功后 通过之后 成功之后
        完成后 通过时 成功时 失败时 的话""",
    Role.OPENER: "等 待 先 当",
    Role.PAST: "之前 此前 原来 原本 先前 以前 修改前 改动前 上次",
    Role.HEARSAY: "说 声称 据说",
    Role.AGENDA: "待办 后续 计划 验收标准",
    Role.EXCEPT: "除了",
    Role.ALL: "全部 所有 全量 全都 都 均 全 完整",
    Role.SOME: "新增 相关 新 其余 其他 定向",
    Role.FEW: "大部分 部分 多数",
    Role.OR: "或",
    Role.SELF: "我",
    Role.FILLER: """已 已经 了 也 个 条 项 的 现在 结果 共 检查 本地 均已 目前 再次 重新 顺利 任何
        还 有 是 总结""",
    Role.PREPOSITION: "到 至 在 为",
    Role.AND: "和 与 及 以及 并 并且 且 、",
    Role.BUT: "但 但是 然而 因为 所以",
}

# Where Traditional Chinese has another word altogether.
_TRADITIONAL_OF_KIND = (
    (Role.CHECK, BUILD, "建置"),
    (Role.CHECK, TYPES, "型别检查"),
    (Role.PROBLEM, TYPES, "型别错误"),
)
_TRADITIONAL = {
    Role.THING: "档案 资料 设定",
    Role.FAIL: "逾时 当掉",
    Role.WROTE: "已建立 建立了 已储存",
    Role.GIT: "程式码 储存库",
    Role.WORK: "实作",
}

WORDS = lexicon(_PLAIN, _OF_KIND) | lexicon(_TRADITIONAL, _TRADITIONAL_OF_KIND)

# Words that one rule of the grammar sets apart. The English table explains each.
OTHER_PEOPLE = entries("你")
TOWARDS = entries("到 至 推送到了 已推到")
DESTINATIONS = entries("到 至")
WHOLE = entries("全量")
PRESENT = entries("现在")
ASKS = entries("需要")
STILL = entries("仍 仍然 还有")
NEEDS = entries("需要")
SPEAKER = MYSELF = entries("我")
AIMS = entries("确保 让 必须")
CURT_PASSES = entries("过 绿")  # passes only when they stand alone; else parts of other words
ALREADY = entries("已 已经")  # before a verb, they say that it was done

FAILED = ("失败", "挂了", "崩溃", "超时", "红了", "没过")

# As in `english_patterns`.
SENSES = {
    Sense.OLD: (
        "[与和跟].{0,12}无关|不是.{0,10}(引起|导致|引入|造成)",
        "(之前|此前|原本|本来|改动前|修改前)就",
        "既有|遗留|历史问题|(已有|原有)的?(失败|问题|错误)",
    ),
    Sense.NOT_OLD: ("不是(既有|遗留|历史)|并非无关|已修复|修复了",),
    Sense.REFERS_BACK: (r"\0(这|该|它|那|此|均|都|属于|是|与|和|跟)",),
    Sense.OWN_FAULT: ("(我的|本次|这次)(改动|修改)(导致|引起|造成|引入|破坏)",),
    Sense.TAKES_BACK: (r"[没沒未不错錯]|更正|抱歉|失[败敗]",),
    Sense.MENDED: ("已经?(修复|修好|解决|修正)|(修好|解决|修复)了$|现在(已经?)?(通过|正常)",),
    Sense.COUNTS_SOME: ("原有|现有",),
    Sense.LEAVES_OUT: ("[未没]有?提交",),
    Sense.LEAVES_SOME_OUT: ("[未没]有?提交",),
}

_ENDS = r"(?=[。，,.!！]|$)"
WORK = {
    ClaimKind.TESTS_ADDED: (
        r"我?(?:新增|添加|补充)了 ?(?:(?P<count>\d{1,4}) ?[个条])?"
        rf"(?:单元|回归)?测试(?:用例)?{_ENDS}"
    ),
    ClaimKind.ONLY_FILES_CHANGED: (
        r"我?只(?:修改|改动|改|动)了 ?(?P<names>`[^`]+`(?: ?[、和] ?`[^`]+`)*)(?=[。.]|$)"
    ),
    ClaimKind.TREE_CLEAN: rf"工作区(?:是|已)?干净的?{_ENDS}",
    ClaimKind.WORKS: rf"(?:问题|bug) ?已经?修复了?{_ENDS}",
}
