"""Model-written lists of the small words of English and Chinese. Chinese goes by character, as the models read it."""


def _listed(english: str, chinese: str = "") -> frozenset[str]:
    return frozenset((*english.split(), *"".join(chinese.split())))


NEGATORS = _listed(
    """
    not no never nothing none without nor neither hardly barely cannot can't couldn't don't doesn't didn't won't
    wouldn't isn't aren't wasn't weren't hasn't haven't hadn't shouldn't ain't cant couldnt dont doesnt didnt wont
    wouldnt isnt wasnt
    """,
    "不 没 未 无 非",
)
FILLERS = _listed(
    """
    a an the very so too that as all at really even be been quite much any of it this my your to have had get got
    seem seems exactly particularly always yet in for is was i
    """,
    "有 是 太 很 能 会 法",
)
UNFINISHED = _listed(
    """
    a an the my your our their its and or but because if than although unless with without for of to from at as into
    very is are was were has i i'm i've it's we they he she will would not no which when while after
    , : ; - -- & / ( [ $ # + = “ ‘
    """,
    "的 和 与 及 在 对 于 把 被 请 不 没 未 无 ， 、 ： （ “ 《 【",
)
BRACKETS = _listed('( ) [ ] " “ ”', "（）《》【】「」")
STRANDING = _listed("pay paid looking hoping hoped wished asked ask bargained")
# Any summary may use these: they give a verdict or hold a phrase together, and name nothing.
UNSPECIFIC = (
    NEGATORS
    | FILLERS
    | UNFINISHED - _listed("( [ $ # + = “ ‘", "（ “ 《 【")
    | _listed(
        """
        on up out off about by what you me them these those do does did can could should am just only still more
        most some ever so-so well like love loves loved hate great good nice fine ok okay bad poor best worst better
        excellent perfect awesome amazing terrible horrible awful happy pleased disappointed disappointing
        wonderful fantastic decent useless junk garbage crap beware disappointment satisfied highly absolutely
        worth waste work works worked working buy recommend recommended expected expectations advertised wanted needed
        needs need product item purchase money deal choice thing everything way far overall enough problem problems
        issues . ! ? ...
        """,
        """
        关于 反映 咨询 建议 请求 投诉 举报 问题 何时 是否 能否 可以 如何 怎么 什么 时候 相关 情况 事宜 存在 希望 解决
        吗 了 为 。！？；
        """,
    )
)
NUMBERS = _listed(
    """
    zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred
    thousand million half once twice first second third fourth fifth
    """
)
