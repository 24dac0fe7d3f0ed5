"""Families of words that hint at a level or a kind. The weights say how much each tells."""

import re

_WORD = r"[a-z0-9][a-z0-9'-]*"
# An English entry matches the start of a word, or the whole word if it ends in a full stop.
_FAMILIES = {
    "slight": "just. only. tiny small quick little single one-line typo misspel spell spelt line."
    " label heading title button colour color constant variable default comment import. imports."
    " placeholder wording bump flag. timeout port. limit. font icon link. message text."
    " 只 就行 就好 一行 一句 一条 一处 顺手 错字 别字 拼 文案 标题 按钮 颜色 常量 变量 默认 版本号"
    " 超时 端口 图标 字体 提示 那个 改成 改为 换成 调到 调成 设成 设为 写成 去掉 删",
    "involved": "cause race deadlock leak intermittent sometimes occasional flaky concurren"
    " across everywhere throughout callers when. whenever after. if. while. since. without."
    " 原因 根因 排查 定位 竞态 死锁 泄漏 偶尔 偶发 有时 并发 之后 以后 时候 过程中 保持 不变",
    "fault": "bug crash broke break. breaks. fail wrong incorrect error exception hang. hangs."
    " freez stuck twice duplicate missing blank empty lose. loses lost. drops ignor skips mismatch"
    " regress glitch garbled stale overlap flicker weird odd. instead. although keeps. still."
    " doesn't doesnt don't isn't won't wont shouldn't anymore fix repair"
    " 错 崩 失败 异常 不对 无法 不了 不上 不到 不出 卡 丢 漏 重复 两次 两遍 乱码 空白 闪退 失效"
    " 不生效 对不上 却 居然 反而 还是 修 坏 毛病 缺陷 问题",
    "wish": "add. adds. implement support allow let. lets. letting enable able. want need nice."
    " like. offer option feature introduce integrat build create users customers people admins"
    " 加 新增 实现 支持 允许 可以 能 希望 想 需要 要是 功能 接入 提供 做 用户 管理员",
    "tidying": "refactor renam extract split simplif tidy clean restructur reorgani untangl mess"
    " duplicat dedup consolidat merge. repeat copy-past copies unused dead. legacy deprecated"
    " convert migrat port. upgrad replac swap rewrit moderni decoupl behavio readab nested inline"
    " 重构 改名 命名 抽 拆 简化 精简 整理 清理 收拾 合并 统一 乱 冗余 多余 没用 废弃 迁 升级 替换"
    " 改用 改写 重写 解耦 行为 可读 嵌套 复用 挪",
    "testing": "test untested coverage cover. assert pytest jest e2e playwright cypress fixture"
    " mock fuzz suite. spec. specs. 测试 单测 用例 覆盖 断言 压测 测一",
    "prose": "doc. docs. document docstring javadoc jsdoc readme changelog guide tutorial manual"
    " comment notes. runbook faq reference. write-up writeup quickstart translat wiki contributing"
    " overview paragraph sentence 文档 注释 说明 指南 教程 手册 更新日志 一篇 一份 写下 翻译 润色"
    " 介绍 复盘",
    "command": "run. rerun install uninstall reinstall commit push. pull. branch tag. stash rebase"
    " revert rollback restart start. deploy publish regenerate format. zip. download backup delete"
    " clear. git. npm pip. docker folder director dependenc gitignore 跑 运行 执行 装 提交 分支"
    " 标签 回滚 重启 启动 打包 备份 下载 清 目录 文件夹 依赖 格式化",
    "asking": "what whats which where who. why. how. whether explain tell. describe summari show."
    " list. curious wonder understand know. 什么 啥 哪 谁 为什么 为啥 怎么 咋 如何 多少 几 吗 呢"
    " 是否 有没有 是不是 解释 告诉 讲 说说 看看 查",
    "ours": "we. we're we've our. ours us. here. this. these repo project codebase code. file"
    " folder config branch currently 我们 咱 这个 这里 这段 项目 仓库 代码 文件 配置 目前 现在",
    "textbook": "difference differ. vs. versus mean. means. meaning stand. stands. general usual"
    " typical concept defin syntax term. word. phrase example briefly remind capital formula"
    " python javascript java. rust sql git. http tcp linux regex css unix bash 区别 不同 意思 含义"
    " 一般 通常 常见 概念 定义 原理 语法 作用 全称 简单 简述 一句话 例子 英语 英文 等于 叫 来着",
    "apart": "each. separate independent unrelated parallel concurrently apiece respectively"
    " different. own. per. also. plus. another. both. all. every. overlap simultaneous individual"
    " 分别 各 每 都 独立 互不 彼此 相干 无关 并行 同时 同步 分头 分工 另外 还有 以及 逐个 挨个",
    "several": "two. three. four. five. six. seven. eight. ten. twelve dozen several few. couple"
    " bunch multiple various 两个 两件 三 四 五 六 七 八 仨 几个 几件 几处 几项 一堆 一批 多个",
    "in order": "then. first. finally afterwards step 然后 先 再 接着 最后",
    "trying": "try. trying tried experiment explor prototyp research investigat brainstorm invent"
    " devise evaluat compar benchmark measur weigh spike attempt simulat tune. tuning think figure"
    " consider study 试 实验 探索 探讨 研究 调研 预研 评估 对比 比较 比一 权衡 论证 原型 琢磨 想想"
    " 折腾 验证 选型 脑暴 头脑风暴 实测",
    "ways": "approach strateg alternativ option idea technique design. designs candidate ways. way."
    " variant variation hypothes theor angle direction trade-off tradeoff pros. heuristic algorithm"
    " possib 方案 思路 办法 方法 做法 策略 方向 角度 路子 路线 候选 假设 手段 算法 几种 多种 各种"
    " 几版 几套 利弊 优劣 取舍",
    "best": "best. better. fastest smallest lowest highest cleanest smarter smartest optimal"
    " winner wins. whichever recommend pick. choose keep. beat. most. 最好 最快 最优 最佳 最合适"
    " 最高 最小 最准 更好 更快 推荐 建议 选 挑 留 胜 尽量 尽可能 极限 哪种 哪个",
    "doubt": "unsure unclear sure. clue. idk. mystery unknown somehow whatever anything open."
    " decide obvious maybe might could. should. nobody 不知道 不确定 不清楚 头绪 拿不 没想好"
    " 不明 不限 随便 都行 无所谓 也许 可能 到底 该 莫名",
    "measure": "slow fast. faster speed latency throughput memory accura precision recall perform"
    " optimi improv reduc halve cut. shrink smaller score quality cost. bottleneck relevan"
    " 慢 提速 性能 延迟 吞吐 内存 准确 效果 优化 提升 提高 降 压到 体积 成本 瓶颈 耗时 率",
    "whole": "entire whole complete full. full- scratch ground. end-to-end greenfield everything"
    " monolith microservice enterprise company multi-tenant months quarters year. roadmap million"
    " overhaul rebuild clone competitor 整个 整套 一套 全套 全部 全面 整体 完整 从零 从头 自研 自建"
    " 单体 微服务 公司 企业 半年 一年 万行 重建 推倒 打造 搭建 建设 对标 类似 立项",
    "system": "platform system product. suite. engine ecosystem saas erp crm marketplace stack."
    " 平台 系统 产品 引擎 体系 中台 生态",
    "subsystem": "backend frontend apps. mobile ios. android desktop web. admin portal console"
    " dashboard billing payments accounts analytics reporting pipeline infrastructure warehouse"
    " services service. sdk storage compiler editor gateway messaging inventory scheduling clients"
    " 后端 前端 端 后台 门户 控制台 计费 结算 支付 账号 报表 数仓 基础设施 服务 存储 编译器 编辑器"
    " 网关 库存 调度 小程序 风控 物流 财务 管理",
    "haste": "urgent emergenc asap now. immediate hurry quick fast. hotfix sev. p0. critical"
    " minute hour. help. straight away. ongoing 急 马上 立刻 立即 赶紧 赶快 尽快 快 速 救 现在 正在"
    " 刚 分钟 小时 止损 止血 还在",
    "live": "prod. production live. site. customers everyone everybody nobody clients revenue"
    " money sales orders checkout on-call pager paged demo launch deploy thousands ceo."
    " 线上 生产 全站 网站 官网 客户 所有 全 订单 下单 钱 老板 值班 告警 演示 发版 上线",
    "disaster": "down. outage incident offline dead. died unreachable unavailable unresponsive"
    " breach hacked attack exploit leaked leaking exposed corrupt wiping deleting losing bleeding"
    " restore rollback roll. stop. stopped can't cant. cannot 挂 宕 瘫 崩 炸 故障 事故 不可用"
    " 打不开 连不上 不了 泄露 攻击 入侵 被黑 漏洞 误删 损坏 恢复 回滚 停 堵 亏 损失",
    "calm": "rush. low. whenever sometime eventually yesterday week. postmortem staging"
    " 不急 不着急 有空 排期 昨天 上周 上个月 模拟 测试环境",
}


def signs_in(text: str) -> dict[str, list[str]]:
    """The words of each family that the text holds."""
    # Searching for plain strings spares every run the compiling of a thousand alternatives.
    spaced = f" {' '.join(re.findall(_WORD, text))} "
    signs: dict[str, list[str]] = {}
    for family, entries in _FAMILIES.items():
        for entry in entries.split():
            if entry.isascii() and (at := spaced.find(f" {entry.replace('.', ' ')}")) >= 0:
                signs.setdefault(family, []).append(spaced[at:].split()[0])
            elif not entry.isascii() and entry in text:
                signs.setdefault(family, []).append(entry)
    return signs
