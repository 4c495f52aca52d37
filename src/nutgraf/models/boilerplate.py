"""Finds the parts of a message that say nothing: greetings, signatures, quoted mail and translation wrappers.

The model never reads them, so a pattern that is in doubt leaves the text alone. The word lists are model-written.
Most texts have no such part, so every pattern is either tried at one place only or waits behind a cheaper check.
In a pattern, (?&name) stands for the group of that name.
"""

import re
from collections.abc import Iterator

import regex

Span = tuple[int, int]

_LETTER = regex.compile(r"\p{L}")
_TRANSLATED = re.compile(r"(?i)[(（](?:translated by google|(?:由 ?)?(?:google|谷歌) ?(?:提供)?翻[译譯])[)）]")
_ORIGINAL = re.compile(r"(?i)[(（](?:original|原文|原始[评評][论論]|原始[内內]容)[)）]")

# A greeting must end in punctuation or a line break, which "Hello Kitty bag broke" does not.
_MAY_GREET = re.compile(
    r"""[\s"“]*+(?:(?i:hi|he[ly]|dear|good [mdea]|greet|to w|how a|(?:i )?(?:hope|trust))|.?[^ -~])"""
)
_GREETING = regex.compile(r"""(?x) [\s"“]*+ (?:
      (?i: hi | hiya | hello | hey | greetings | good[ ](?:morning|afternoon|evening|day) )
        (?: (?: ,?[ ] (?&addressee) (?:[ ](?&addressee)){0,3} )? (?&stop) | (?:[ ]there)? [ ] (?=(?i:i|my|we)\b) )
    | (?i: dear (?![ ](?:god|lord|me)\b) ) (?: [ /] (?&addressee) ){1,6} (?&stop)
    | (?i: to[ ]whom[ ]it[ ]may[ ]concern | how[ ]are[ ]you (?:[ ](?:doing|today))? ) (?: (?&stop) | \?\s*+ )
    | (?i: (?:i[ ])? (?:hope|trust) [ ] (?: (?:this|my) (?:[ ][\w-]++)? [ ]finds[ ]you | you[ ]are | you['’]re
        | all[ ]is ) (?:[ ](?:all|doing|keeping))* [ ](?:well|fine|good|great) (?:[ ]today)? ) (?&stop)
    | (?: 尊敬的? | [敬亲親][爱愛]的 | 各位 ) (?&who)?? (?: (?&title) (?&pause) | (?=(?&hello)) )
    | (?: (?&who)?? (?&title) [，,:：\s]*+ )? (?&hello) (?: (?&pause) | (?<=[您你]好)(?=我|本人|[请請]) )
    | \p{Han}{0,4}? (?&title) [:：] [ ]*+ \n )
    (?(DEFINE)
      (?<addressee> (?i:mrs?|ms|dr)\. | (?! (?i:i|my|we|the|this|it|is|not?|kitty|fresh)\b ) \p{Lu}[\p{L}'’-]{0,20}+
        | (?i: there | all | team | everyone | guys | folks | again | sirs? | madam | or | and | support | customer
          | services? | care | manager | management | developers? | devs? )\b )
      (?<stop> [ ]*+ (?: [,.!:;]++ | [-–—][ ] | \n ) \s*+ )
      (?<who> (?: (?![我不没沒很太了是]) [\p{Han}A-Z\d、] ){1,20}? )
      (?<title> (?: [领領][导導] | [书書][记記] | [市县縣区區局省厅廳镇鎮部校院][长長] | 主任 | 客服 | 同志
        | 先生 | 女士 | [经經]理 | 老[师師] | [团團][队隊] | [负負][责責]人 | 工作人[员員] ) [们們]? )
      (?<hello> (?: [您你][们們]? | 大家 | [上下中]午 | [早晚]上 | (?<=[导導记記长長][们們]?) ) 好 [啊呀]? )
      (?<pause> [，,:：！!。.;；~\s]++ ))""")

# "On Monday the agent wrote: ..." is part of the story, so a reply line needs a date as a mail program writes it.
_REPLY = regex.compile(r"""(?x)
      (?<![-_=]) [-_=]{2,}+ [ ]? (?i: original[ ]message | 原始?[邮郵]件 ) [ ]? [-_=]{2,}+
    | (?<=\n) 原始[邮郵]件 [:：]? \n
    | (?<headers> (?: From | [发發寄]件[人者] ) [ ]?[:：] (?= (?s:.){1,300}? (?: Subject | 主[题題旨] ) [ ]?[:：] )
        (?s:.){1,150}? (?: Sent | Date | [时時][间間] | 日期 ) [ ]?[:：] )
    | \bOn [ ] (?= .{0,25} (?:\d{4}|\d/\d\d) ) (?: [A-Z][a-z]{2,8}+\b | \d )
        (?= .{0,100}? (?:\d:\d\d|@|wrote:[ ]*+\n) )
        (?: (?! [a-z]{4}\.[ ] | \sOn[ ] | [ ](?:I|we|they|he|she|and|your?)[ ] ) (?s:.) ){4,150}? \swrote:
    | (?: 在[ ]? | (?<=^|\n) (?:.{1,60}[ ][于於][ ]?)? ) \d{4}[-/年] (?= .{0,80}? (?:\d:\d\d|@|道[:：]\n) )
        [^\n。我]{4,100}? [写寫]道[:：]""")
_MAY_QUOTE = re.compile("[写寫]道|件[人者]|始[邮郵]")
_QUOTED_LINE = re.compile(r"(?m)^[ ]{0,3}>(?:[ >].*|$)")
_MORE_HEADERS = re.compile(r"(?:.{0,200}\n(?:To|Cc|Subject|收件[人者]|抄送|主[题題旨]) ?[:：]){0,4}")

_MAY_END = re.compile("[自從]我的|[保机機]密")
_FOOTER = regex.compile(r"""(?x) (?<= ^ | [\n.!?。！？][ ]{0,3} | [ ](?=Sent[ ]from[ ]my|[发發]自|[A-Z]{6}) ) (?:
      (?: Sent[ ]from[ ] (?: my[ ](?:i?[Pp]hone|iPad|mobile|\p{Lu}\w++) | (?:Yahoo[ ])?Mail | Outlook )
        | Get[ ]Outlook ) (?: [ ] (?: (?!On\b)\p{Lu}\w*+ | for | on | iPhone | iOS | \d++ | \w*phone | device ) ){0,5}+
        \.? [ ]*+ (?= \n | $ | On[ ] | -- | From: )
    | (?: [发發来來]自我的 | 從我的 ) [ ]? (?: iPhone | iPad | \w{0,6}手[机機] ) (?:[ ]?傳送)? [ ]*+ (?=\n|$)
    | (?: (?i: confidentiality[ ]not(?:ic)?e | disclaimer | (?:免[责責]|保密)[声聲]明 ) [:：]\s*+ )?
      (?: (?i: (?: this | the[ ](?:information|content)[ \w]{1,20}?this ) [ ] (?:e-?mail|message|communication)
          [^.\n]{1,80}? (?: (?:is|are|be|contains?) [ ](?:\w++[ ]){0,2}? (?:confidential|privileged)
            (?= .{0,300}? (?:intended|recipient|addresse|sender) | \.?\s*+$ ) | intended[ ](?:solely|only) ) )
        | [本此] (?:[电電]子)? [邮郵]件 [^。\n]{0,30}? [保机機]密 ) (?: (?!\n\n|P\.?S\b) (?s:.) )*+ )""")

# A sign-off counts only if nothing but a signature follows it: capitalized words, numbers and addresses.
_CLOSING_WORDS = ("hank", "egards", "incerely", "heers", "Best", "he best,", "Yours", "ctfully", "--", *"致谢謝祝")
_MAY_CLOSE = re.compile(r"[\n.!?]\s*+(?=[TtMmBbKkWwRrSsYyCcA-])|(?=此致|谢谢|謝謝|祝)")
_SIGN_OFF = regex.compile(r"""(?x) (?:
      (?: (?&thanks) [,.!]*+ \s++ )? (?&formal) (?: [,.!]?[ ]*+\n\s*+(?&block) | ,?[ ](?&block) | [,.!]?
        | ,\s++ (?i: an?[ ](?:\w++[ ]){0,3}customer ) \.? | (?<=(?i:regards)) ,?\s++ \w++ )
    | (?: (?&thanks) | (?i:best|yours) ) (?: ,\s*+ | [.!]?[ ]*+\n\s*+ ) (?&block)
    | (?&thanks) [,.!]*+ | --[ ]?\n (?&block)
    | (?: 此致 [\s，,！!]*+ (?:敬[礼禮])?
        | (?<!\w) (?: [谢謝]{2} (?:[您你][们們]?|[领領][导導])? | 祝 (?:好|工作[顺順]利) ) )
        [！!。.\s]*+ (?: (?<=[\s礼禮！!。]) (?: (?&chinese) [\s，]*+ ){1,6}+ )?
    ) \s*+ (?= $ | P\.?S\b )
    (?(DEFINE)
      (?<formal> (?i: (?:with[ ])? (?:(?:best|kind|kindest|warm|warmest|thanks[ ](?:and|&))[ ])? regards | best[ ]wishes
        | (?:yours[ ])? (?:sincerely|faithfully|respectfully) (?:[ ]yours)? | yours[ ]truly | all[ ]the[ ]best
        | cheers ) )
      (?<thanks> (?i: (?:many[ ])? thank(?:s|[ ]you) (?:[ ](?:very|so)[ ]much)?
        (?:[ ](?:again|in[ ]advance|for[ ]your[ ](?:time|help|attention|assistance)))? ) )
      (?<token> (?! (?i:not?|never|please|i|still|very|worst|but|is|was)\b | P\.?S\b ) (?: [^\s@]{1,60}+@\S++
        | (?:www\.|http|\[)\S++ | [\p{Lu}\d+(\#|&–—-] [^\s!?]*+
        | (?:of|and|at|de|van|von|phone|tel|e-?mail|number):?(?!\w) ) )
      (?<block> (?= [-–—]?[ ]?\p{Lu} ) (?! [A-Z]{2,}+[ ][A-Z]{2,}+[ ][A-Z]{2} ) (?&token) (?: \s++ (?&token) ){0,40}+ )
      (?<chinese> (?: \p{Han}{2}[人话話] | \p{Han}{0,2}(?:方式|[电電][话話]) | 手[机機] | 姓名 | 日期
          | [业業]主 | [居市村]民 ) [:：][ ]? \p{Han}{0,4}+ [!-~]*+ | \d[\d年月日./-]{5,20}+
        | (?<= \n | [礼禮][！!。 ]{0,3} ) (?!.{0,3}[不没沒太很差好了请請退]) \p{Han}{2,3}+
          (?:[ ]?敬上)? (?![\p{Han}，]) ))""")


def _translation(text: str) -> Span:
    """The translation inside Google's wrapper, or the whole text."""
    marker = _TRANSLATED.search(text)
    if marker is None:
        return 0, len(text)
    original = _ORIGINAL.search(text)
    if original and original.start() > marker.start() and not _LETTER.search(text, 0, marker.start()):
        return marker.end(), original.start()
    if not _LETTER.search(text, marker.end()):
        return 0, marker.start()
    if original and original.start() > marker.start():
        return 0, original.start()
    # With the original first, the marker starts a paragraph or a sentence. Elsewhere it is a remark.
    before = text[: marker.start()].rstrip(" ")
    return (marker.end() if original or not before[-1:].isalnum() else 0), len(text)


def _earlier_messages(text: str, start: int, end: int) -> Iterator[Span]:
    """Reply lines and mail headers, with the rest of the text where that is the quoted message."""
    for reply in _REPLY.finditer(text, start, end):
        forwarded = "orwarded message" in text[max(0, reply.start() - 40) : reply.start()]
        if reply["headers"] and (forwarded or reply.start() == start):  # they head the message to summarize
            more = _MORE_HEADERS.match(text, reply.end(), end)
            yield reply.start(), (more or reply).end()
        elif _QUOTED_LINE.search(text, reply.end(), reply.end() + 6):  # an answer may follow the marked lines
            yield reply.span()
        else:
            yield reply.start(), end
            return


def _parts(text: str) -> list[Span]:
    """Peels the message from the outside in: `start` and `end` enclose what is left of it."""
    start, end, spans, wide = 0, len(text), [], not text.isascii()
    if "oogle" in text or "谷歌" in text:
        start, end = _translation(text)
        spans += [(0, start), (end, len(text)), *(marker.span() for marker in _TRANSLATED.finditer(text, start, end))]
    inner = [line.span() for line in _QUOTED_LINE.finditer(text, start, end)] if ">" in text else []
    if (":" in text and ("wrote:" in text or "From:" in text)) or "--" in text or (wide and _MAY_QUOTE.search(text)):
        inner += _earlier_messages(text, start, end)
    if "Sent from" in text or "Outlook" in text or "onfidential" in text or (wide and _MAY_END.search(text)):
        inner += [footer.span() for footer in _FOOTER.finditer(text, start, end)]
    for first, last in sorted(inner, reverse=True):
        if first < end and not _LETTER.search(text, min(last, end), end):
            end = first
    while _MAY_GREET.match(text, start) and (greeting := _GREETING.match(text, start, end)):
        spans.append(greeting.span())
        start = greeting.end()
    tail = max(start, end - 400)
    if any(map(text[tail:end].__contains__, _CLOSING_WORDS)):
        for closing in _MAY_CLOSE.finditer(text, tail, end):
            if sign_off := _SIGN_OFF.match(text, closing.end(), end):
                spans.append(sign_off.span())
                break
    return spans + inner


def boilerplate_spans(text: str) -> list[Span]:
    """Where a clean text holds boilerplate, in order and perhaps overlapping. Nowhere if it holds nothing else."""
    if not (parts := _parts(text)):
        return []
    spans, position = sorted(span for span in parts if span[0] < span[1]), 0
    for start, end in [*spans, (len(text), 0)]:
        if position < start and _LETTER.search(text, position, start):
            return spans
        position = max(position, end)
    return []
