"""The words that texts are compared by."""

import re
from functools import cache

from ..fitting.stop_words import stop_words
from ..models.chinese import segmenter
from ..models.focus import singular

_ENGLISH_WORD = re.compile(r"[^\W_]+")
_CONTRACTION_PARTS = ("ve", "ll", "don", "didn", "doesn", "isn", "wasn")
# Model-written: what every complaint or review says, whatever it is about.
_CHINESE_FORMULAS = """
    问题 反映 咨询 建议 投诉 举报 请求 关于 希望 请问 领导 部门 相关 有关 情况 严重 影响 处理 解决 政府 尊敬
    您好 你好 谢谢 我们 他们 你们 本人 没有 可以 现在 已经 这个 一个 什么 时候 为什么 如何 是否 能否 何时
    不能 但是 因为 所以 进行 存在 要求 需要 居民 市民 群众 百姓 老百姓 附近 旁边 门口 对面 长期 一直 目前
    今年 工作 生活 事宜 办理 申请 人员 地方 时间 无法 不到 不了 街道 社区 小区 公司 有限公司 中心 业主 村民
    项目 国家 家庭 单位 恳请 尽快 导致 出现 使用 怎么 还是 就是 这样 自己 知道
    建设 政策 收取 经营 违规 违法 管理 标准
    感觉 觉得 满意 喜欢 失望 值得 推荐 购买 收到 东西 有点 起来 还有 不会 实在 整体 总体 方面 周到 实惠
"""


@cache
def empty_words() -> frozenset[str]:
    return stop_words().union(map(singular, stop_words()), _CHINESE_FORMULAS.split(), _CONTRACTION_PARTS)


def terms_of(text: str, is_chinese: bool = False) -> list[str]:
    """Lower-case words, singular in English."""
    if not is_chinese:
        return [singular(word) for word in _ENGLISH_WORD.findall(text.lower())]
    return [word for part in _ENGLISH_WORD.findall(text.lower()) for word in segmenter().cut(part[:200])]


def is_content(term: str) -> bool:
    return len(term) > 1 and term not in empty_words()
