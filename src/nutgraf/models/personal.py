"""Finds the personal details that a summary must not repeat: e-mail addresses, identifying numbers, the writer's name.

The word lists are model-written. Most texts hold no such detail, so every pattern waits behind a cheaper check.
`re` is faster; `regex` has named parts, where (?&name) stands for the group of that name, and backward matching (?r).
"""

import re
import string
from collections.abc import Iterator

import regex

Span = tuple[int, int]

# Both tables map one character to one, so that positions stay valid. The shape of "Ab 12号" is "Aa 00?".
_NARROW = {ord(c) + 0xFEE0: c for c in string.ascii_letters + string.digits + "@.-+*#_"} | {0x2019: "'", 0x2013: "-"}
_NARROW |= {0xA0: " ", 0x2011: "-", 0x3000: " "}
_WIDE = re.compile(f"[{''.join(map(chr, _NARROW))}]")
_SHAPE = bytes.maketrans((string.ascii_letters + string.digits).encode(), b"a" * 26 + b"A" * 26 + b"0" * 10)
_WORTH_A_LOOK = re.compile(r"0(?:00|A|(?<=A0)|a+0|0[-. ]00[-. ]0)")  # in a shape: more than a small number

# A candidate is up to ten groups of digits, letters and masks. The patterns after it decide whether it is personal.
_NUMBER = re.compile(r"""(?xa) (?: (?<!\w) (?!(?i:qq|[vw]x)\d) | (?<=(?i:qq|[vw]x)) (?=\d) )
    (?: [A-Z]{1,5}- | [+(]{1,2} | (?:[*•xX]{4}[ -]){1,3} )? [A-Za-z_*•]{0,20}+ \d [\w*•]*+
    (?: -[A-Z]++\b | (?: [-./] | \)?[ ]?\( | \)[ -]?
        | [ ](?:-[ ])? (?= (?:[\d*•xX]{2,}+|\d(?=[ ]\d\d)) (?![\w:%]|/\d|[ ](?:times|days|weeks)) ) )
      (?: [A-Za-z*•]*+\d[\w*•]*+ | [*•xX]{3,}+ ) ){0,9}""")
# Forms that identify nobody, then forms that do so even without a cue.
_HARMLESS = regex.compile(r"""(?x) \(? (?:
      (?<dates> (?: (?<year>(?:1[89]|20)\d\d) (?: [-./]\d\d?(?:[-./]\d\d?(?:T\d\d)?)? | (?:0\d|1[012])(?:[0-3]\d)? )?
        | \d\d?[-./]\d\d?[-./](?:(?&year)|\d\d(?![-./])) ) (?: [-/ (]{1,3} | $ ) )++ (?<! \d\d(?:[-.]\d\d){4} )
    | (?<hours> (?:[012]\d\.?|\d\.)[0-5]\d ) [ ]?-[ ]? (?&hours)
    | (?<version> [vV]?\d{1,4} (?:\.\d\d?){1,2} (?:\.\d++)? )
    | (?<amount> \d++\.\d++[A-Z]* | \d{1,3}(?:[ .]000)++ | [1-9]\d?0{5,}+ | \d{1,5}0[ ]?[-/][ ]?\d{1,4}00 )
    | (?<measure> \d{1,6} (?:[-x*./]\d++)*+ [a-z]{1,8} ) | (?<technical> (?:0x|KB|GB|ISO|CVE)[\w-]++ ) )""")
_IDENTIFYING = regex.compile(r"""(?x) (?<long> \d{7} ) | (?<international> ^\(?\+ (?:[-. ()]*\d){8} )
    | (?<grouped> (?<!\d) (?=(?:[-. ()]*\d){9}) (?:\d{2,6}[-. ()]{1,3}){1,4} \d{3,6} | ^0\d{1,3} (?:[-. ]\d\d){3} )
    | (?<local> ^\d{3,4}-\d{4}$ | ^\d{4}[ ]\d{4}$ )
    | (?<masked> \d{3}[- ]?[*•xX]{3} | [*•xX]{3}[- ]?\d{3} | \d{3}\*\*\d\d )
    | (?<code> ^(?=[A-Z\d-]{12}) (?:[A-Z-]*+\d){8} | ^(?=[A-Z\d]{10}) (?:[A-Z]*+\d){7} )""")
# What stands before a number. A `sure` cue announces an identifier; after the others may come a year or a product.
_CUE = regex.compile(r"""(?xir) (?: (?<![a-z]) (?:
      (?<sure> (?: booking | reservation | confirmation | ref(?:erence)? | pin | plate ) (?:[ ](?:number|no|code))?
        | id | pnr | locator | ssn | cvv | otp | rma | tel | ext | pass(?:code|word) | qq | wechat | whatsapp | [vw]x
        | (?: my | phone | mobile | flyer | loyalty | security | verification | transaction ) [ ](?:number|no|code)
        | (?:card|account|visa) [ ]end(?:ing|s) (?:[ ](?:in|with))? | last[ ](?:4|four)(?:[ ]digits)? )
    | (?: order | account | acct | (?<!(?:graphics|video)[ ])card | ticket | case | claim | policy | invoice | receipt
        | tracking | member(?:ship)? | customer | employee | passport | licen[cs]e | serial | parcel | complaint
      ) (?<sure> [ ]?(?:number|no|code) )? | end(?:ing|s)[ ](?:in|with) | (?:call|text|reach)[ ]me[ ](?:at|on) )
    | (?<sure> (?:[单單尾工卡账帳賬編编证證学學户戶机機案员員]|qq) [号號] | (?:[验驗][证證]|取件|密|[号號]) [码碼]
        | [订訂运運工][单單] | [车車]牌[号號]? | 微信[号號]? | [电電][话話] | [账帳賬][户戶] | [后後][四4六6]位 ) )
    (?: [ ](?:is|was) | [是为為] )? [ .:：(（“"]{0,3} (?<sure> (?<hash>\#) [ :]{0,2} )?""")
_PUBLIC = regex.compile(r"""(?xir) (?: [$€£¥￥] | \b(?:error|version|build|model|flight|usd|rmb)
    | [错錯][误誤]代?[码碼]? | 版本 | 型[号號] | 航班 )
    (?: [ ]?(?:code|number|no|[号號]) )? (?:[ ]is|[是为為])? [ .:：\#(-]{0,3}""")
_UNIT = regex.compile(r"""(?xi) [ ]? (?: [%$€£] | ,\d{3}\b | [多余餘]?[元块塊万萬亿億年月天个個件次人米斤吨噸平份]
    | (?: dollar | euro | pound | usd | rmb | mile | point | time | item | unit | piece | day | hour | year )s?\b
    | (?<=00[ ]) [a-z]{3,20}s\b )""")
_HOTLINE = re.compile(r"11\d|12[02]|911|999|12[13]\d\d|100[0-8]\d|9[56]\d{3}")

# Details with a form of their own, each after what a text's shape must contain for it. Group 1 is the detail.
_EMAIL = regex.compile(r"""(?xi) (?<![\p{Latin}\d.+*'_-]) ( [\p{Latin}\d.+*'_-]++
    (?: @ | [ ]@[ ] | [ ]?[(\[]at[)\]][ ]? ) [\p{Latin}\d-]{1,63}+ (?: \.[a-z\d-]{1,63}+ ){0,4} \.[a-z]{2,24}+ )""")
_IBAN = re.compile(r"(?a)\b([A-Z]{2}\d\d(?: [A-Z]{4})?(?: (?=[A-Z]{0,3}\d)[A-Z\d]{4}){2,7}(?: \d{1,3}\b)?)")
_PLATE = re.compile(r"""(?xa)
    ( [京津沪滬渝冀豫云雲辽遼黑湘皖鲁魯新苏蘇浙赣贛鄂桂甘晋晉蒙陕陝吉闽閩贵貴粤粵青藏川宁寧琼瓊]
    [A-Z][· ]? (?=[A-Z]{0,3}\d) [A-Z\d*]{5,6} ) (?!\w)""")
_BOOKING = re.compile(r"""(?xa) \b (?i: pnr | locator | ref | reference | (?:booking|confirmation|reservation)
    [ ](?:code|number) ) (?:[ ]is|[ ]was)? [ :\#]{1,3} ([A-Z]{6}) \b""")
_WECHAT = re.compile(r"(?a)微信(?:[号號]?[是为為:：] ?|[号號] ?)([A-Za-z][\w-]{5,19})")
_FORMS = {"@": _EMAIL, "[aa]": _EMAIL, "(aa)": _EMAIL, "AA00 ": _IBAN, "?A": _PLATE, "AAAAAA": _BOOKING}

# An English name is a run of capitalized words that are not everyday ones.
_ENGLISH = r"""(?(DEFINE) (?<title> (?: (?i: mrs? | ms | miss | dr | prof ) \.?[ ] )?+ )
    (?<everyday> (?i: an? | the | my | y?our | i | we | it | so | not? | very | too | just | still | now | never | all
      | in | on | at | from | for | to | and | but | of | with | again | here | sent | great | good | bad | best | nice
      | worst | love | happy | sad | angry | sorry | sure | done | new | poor | fine | ok | cool | fun | junk | upset
      | really | highly | polish | food | service | customer | team | support | member | gold | platinum | diamond
      | same | first | thanks? | please | avoid | wrong | perfect | excellent | awesome | (?:terr|horr)ible | french
      | (?:americ|canadi|austral|europe|mexic|ital|ind|as|germ|brazil|vegetar)i?an | (?:brit|engl|ir|turk|span)ish
      | \p{L}{3,20} (?: [^aeiom]ed | [^l]ing | ful | less | ous | able | ive | ese | tion | astic | [et]ly ) ) \b )
    (?<word> (?!(?&everyday)) (?:\p{Lu}')? \p{Lu}\p{L}{1,20}+ (?:-\p{L}{2,20}+)? (?![\p{Latin}\d']) )
    (?<full> (?:\p{Lu}\.[ ]?){0,2} (?&word) (?: [ ](?:(?:van|von|der?|la|bin)[ ]){0,2} (?:(?&word)|[A-HJ-Z]\b
      (?:\.(?=[ ](?&word)))?) ){0,3}+ )
    (?<any> (?&full) | (?!(?&everyday))\p{L}{2,20}+ (?: [ ](?!(?&everyday))\p{L}{2,20}+ (?=[,.\n]|$|[ ]and) )? ))"""
# "My name is Jo"; "I'm Jo" or "This is Jo from"; "Jo here"; "Regards, Jo"; a closing "- Jo" or last line.
_NAMED = regex.compile(rf"""(?x) (?: (?i: \bmy[ ](?:full[ ]|first[ ]|last[ ])?name(?:[ ]is|'s|:) )
    | (?<=^|\n|[.,!][ ])Name: ) [ ]*+ (?&title) (?! [a-z]*(?:ly|lt|ect|ent)\b ) (?<name>(?&any)) {_ENGLISH}""")
_INTRODUCED = regex.compile(rf"""(?x) (?: \b[Ii](?:'m|[ ]am)[ ] | (?<weak> \b[Tt]his[ ]is[ ] ) )
    (?&title) (?![A-Z]{{2}}) (?<name>(?&full)) (?(weak) (?: [ ](?:from|with|at|here|calling|writing|speaking|again)\b
      | (?<= (?:^|\n|^(?:H[ie]|Dear|Good).{{1,30}}) [Tt]his[ ]is[ ][\w .]{{2,40}} ) (?:[,.\n]|[ ]and) )
      | (?: [,.!;\n] | $ | [ ][(a-z-] | [ ]I\b ) ) {_ENGLISH}""")
_HERE = regex.compile(rf"""(?x) (?: (?:Hi|Hello|Hey|Dear|Good) [\w ]{{0,20}} [,.!]\s*+ )?
    (?&title) (?![A-Z]{{2}}) (?<name>(?&full)) [ ]here (?: [,.!:\n] | [ ](?:from|again|-) ) {_ENGLISH}""")
_SIGNED = regex.compile(rf"""(?x) (?: (?<formal> (?i: regards | sincerely (?:[ ]yours)? | faithfully ) ) [,.!\s]++
    | (?<= (?:^|[\n.!?,])[ ]* (?i:many[ ]|all[ ]the[ ])? ) (?i: thank(?:s|[ ]you)
      (?: [ ](?:again|in[ ]advance|\w++[ ]much|for(?:[ ]\w++){{1,2}}) )? | cheers
      | best (?:[ ]wishes)? | yours (?:[ ]truly)? | respectfully )
      (?: (?<thanked> ,[ ](?=[\w ]{{1,40}}\.) ) | ,\s*+ | [.!]?[ ]*+\n\s*+ ) ) [-~]?[ ]? (?&title)
    (?<name> (?&full) (?= \.?[ ]*+(?:\n|$) | ,?[ ](?:[\p{{Lu}}\d(+|-]|from|\S{{1,40}}@) | \.[ ](?:Sent|P\.?S) )
      | (?<= \n | (?i:regards|sincerely),[ ] ) (?&any) (?=\n|$) ) {_ENGLISH}""")
_LAST = regex.compile(rf"""(?x) (?<=[\n.!?][ ]*) (?: [-—~]{{1,2}}\s? | \n(?=\S++[ ]\p{{Lu}}) )
    (?&title) (?![A-Z]{{2}}) (?<name>(?&full)) (?:,[ ](?&full))? \.? \s*+ $ {_ENGLISH}""")

# A Chinese name is a surname and one or two characters. Surnames that are also words (于, 向) need a cue such as 我叫.
_CHINESE = regex.compile(r"""(?x)
      (?: 姓名 | 署名 | (?:[联聯][系繫絡]|投[诉訴]|反映|[举舉][报報]|申[请請]|留言|信)人 ) [ ]?[:：][ ]*+
        (?<name> (?&possible)(?&end) | (?&possible) | (?![业業居村全小])\p{Han}{2,3}(?&end) )
    | (?: (?:我|本人)名?叫 | (?:我的?|本人)(?:名字|姓名)[是叫]? | [联聯][系繫絡]人 ) (?<name>(?&possible)) (?&end)
    | (?: 我是 (?: \w{0,20}? (?&role) )? | 本人[是系]? ) [：:]? (?<name>(?&likely)) (?&end)
    | (?: \n | [。！!？?\s](?=(?&role)|[-—]) | 敬[礼禮] | [谢謝]{2}(?=\W) | [。！!][ ] ) [\s！!。，—-]{0,9}+
        (?:(?&role)[:： ]?)? (?<name>(?&likely))
        (?= [ ]?(?:敬上)? [\s\d年月日.,，。/*-]{0,40}+ (?:$|[电電][话話]|手[机機]) )
    (?(DEFINE) (?<role> [业業]主 | [居村市]民 | [住用客租][户戶] | [学學]生 | 家[长長] | [员員职職]工 | [顾顧]客 )
      (?<given> (?: (?![的了们們是在和与與也很就都不没沒人市县縣区區镇鎮村省苑过過去到吗嗎]) \p{Han} ){1,2}? | 先生 )
      (?<likely> (?! [谢謝]{2} | 周[一二三四五六日末边邊围圍] | [马馬]上 | [严嚴]重 | [许許]多 | [黄黃]金 | 金[牌卡] )
        (?: [欧歐][阳陽] | 司[马馬] | [王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許]
          | [邓鄧曹彭肖萧蕭田董袁潘蒋蔣蔡余杜叶葉程苏蘇魏吕呂丁沈姚卢盧姜崔钟鍾谭譚陆陸汪范金石廖贾賈夏韦韋傅邹鄒孟熊]
          | [韩韓冯馮秦邱江尹薛闫段雷侯龙龍史陶黎贺賀顾顧毛郝龚龔邵钱錢严嚴覃武戴莫孔汤湯赖賴洪庄莊] ) (?&given) )
      (?<possible> (?&likely) | [于於向曾高常方任白万萬文易康安付温溫章] (?&given) )
      (?<end> (?= [^\p{Han}\d] | \d{7} | $ | [是系于於在现現因想向住] | 家住 | 今年 | [来來]自 | 身份 | [电電手] )
      ))""")
_CHINESE_CUE = re.compile(r"我[叫是名]|本人|名字|姓名|署名|[系繫絡]人|人 ?[:：]")
_WORD = regex.compile(r"\p{Latin}{2,}")
_SELF = re.compile(r" (?=[A-Z])(?:(?<=([Ii]'m ))|(?<=([Ii] am ))|(?<=([Tt]his is )))")
_CLOSINGS = ("regards", "sincerely", "faithfully", "respectfully", "yours", "cheers", "thank", "best")
_DASH = re.compile(r"[-—~\n]")


def _numbers(text: str, shape: str) -> Iterator[Span]:
    """Numbers and codes that identify someone, by their form or by the word before them."""
    end = 0
    while (seed := _WORTH_A_LOOK.search(shape, end)) and (match := _NUMBER.search(text, max(end, seed.start() - 30))):
        (start, end), number = match.span(), match[0][:60]
        if len(number) < 3 or _HOTLINE.fullmatch(number):
            continue
        cue, harmless = _CUE.match(text, 0, start), _HARMLESS.fullmatch(number)
        if len(number) < 10 and _UNIT.match(text, end) and not (cue and cue["hash"]):
            continue
        if cue and cue["sure"]:
            personal = number.isdigit() or not harmless or not (harmless["dates"] or harmless["measure"])
        elif cue and (shape.count("0", start, end) > 5 or (number.isdigit() and len(number) > 3)):
            personal = not harmless or (number.isdigit() and len(number) > 4)
        else:
            personal = not harmless and bool(_IDENTIFYING.search(number)) and not _PUBLIC.match(text, 0, start)
        if personal:
            yield start, end


def _names(text: str, lower: str) -> Iterator[regex.Match[str] | None]:
    """An attempt at each place where the writer may give a name."""
    for found in _SELF.finditer(text):
        yield _INTRODUCED.match(text, found.start(found.lastindex or 0))
    for word in _CLOSINGS:
        if word in lower:
            signed = (_SIGNED.match(text, found.start()) for found in re.finditer(word, lower))
            # "... Acme paid. Thank you, Acme." addresses someone from the story rather than signing it.
            yield from (s for s in signed if s and not (s["thanked"] and s["name"] in text[: min(s.start(), 2000)]))
    if "name" in lower:
        yield from _NAMED.finditer(text)
    if " here" in text[:70]:
        yield _HERE.match(text)
    tail = max(0, len(text) - 50)
    for dash in _DASH.finditer(text, tail):
        yield _LAST.match(text, dash.start())
    if not text.isascii():
        yield from _CHINESE.finditer(text, 0 if _CHINESE_CUE.search(text) else tail)


def _mentions(text: str, names: set[str]) -> Iterator[Span]:
    """Every mention of the names, or of one word of a name, in time that does not grow with their number."""
    words = {form for name in names for word in _WORD.findall(name) for form in (word.title(), word.upper())}
    yield from (word.span() for word in _WORD.finditer(text) if word[0] in words)
    initials = {name[0] for name in names if not _WORD.search(name)}
    for start in (i for i, character in enumerate(text) if character in initials):
        yield from ((start, start + len(name)) for name in names & {text[start : start + n] for n in (2, 3, 4)})


def personal_spans(text: str) -> list[Span]:
    """Where a clean text holds personal details. The spans come in any order and may overlap."""
    if not text.isascii():
        text = _WIDE.sub(lambda wide: _NARROW[ord(wide[0])], text)
    plain = text.encode("ascii", "replace")
    shape = plain.translate(_SHAPE).decode()
    spans = list(_numbers(text, shape)) if "0" in shape else []
    for mark, pattern in _FORMS.items():
        if mark[0] in shape and mark in shape:
            spans += [match.span(1) for match in pattern.finditer(text)]
    if "微信" in text:
        spans += [match.span(1) for match in _WECHAT.finditer(text)]
    if names := list(filter(None, _names(text, plain.lower().decode()))):
        spans += [match.span("name") for match in names]
        spans += _mentions(text, {match["name"] for match in names})
    return spans
