"""Boilerplate is found, and content never is. The texts are model-written; «marks» enclose the boilerplate."""

import time

import pytest

from nutgraf.models.boilerplate import boilerplate_spans

GREETINGS_AND_SIGNATURES = [
    "«Hi team,» the lamp broke.",
    "«Dear Sir or Madam, hope you are well.» The lamp broke.",
    "«Dear Mr. Doe,\nI hope this email finds you well.»\nThe lamp broke.",
    "«Hello» I need a refund.",
    "«尊敬的领导：您好！»电梯坏了。«此致敬礼»",
    "«親愛的客服您好，»電梯壞了。«謝謝！»",
    "电梯坏了。\n«此致\n敬礼！\n张三\n2021年3月5日»",
    "It broke. «Regards, Jane Doe»",
    "It broke. «Thanks in advance!»",
    "It broke.\n«Thanks,\nJane Doe\nHead of Sales | Acme Ltd\n+1 415 555 0132\njane@example.com»",
    "It broke.\n«Best,\nJane\n\nThis email and any files are confidential. If you are not the recipient, delete it.»",
    "It broke. «Sincerely, a disappointed customer»",
    "It broke.\n«Regards,\nJane»\nP.S. The box was wet.",
    "It broke. «Cheers, Jane Sent from my iPhone»",
    "电梯坏了\n«发自我的iPhone»",
]
QUOTES = [
    "Still broken.\n«Thanks,\nJane\nOn Mon, Mar 1, 2021 at 9:15 AM Acme wrote:\n> Is it fixed?\n> Tell us.»",
    "«On Mon, Mar 1, 2021 at 9:15 AM Acme wrote:\n> Is it fixed?»\nNo, still broken.",
    "Still broken. «Sent from my iPad On 1 March 2021, at 09:15, Acme wrote: > Is it fixed?»",
    "Still broken. «-----Original Message----- Is it fixed?»",
    "Still broken.\n«From: Acme\nSent: Monday\nTo: Jane\nSubject: Lamp\nIs it fixed?»",
    "«From: Jane\nDate: Monday\nTo: Acme\nSubject:» Lamp\nIt broke.",
    "还是坏的。\n«------ 原始邮件 ------\n修好了吗？»",
    "还是坏的。«在 2021年3月1日 09:15，客服 写道：修好了吗？»",
]
TRANSLATIONS = [
    "«(Translated by Google)» Cold soup.\n\n«(Original)\nSopa fría.»",
    "«(Translated by Google) Hello,» cold soup. «(Original) Hola, sopa fría.»",
    "«(Original) Sopa fría (Translated by Google)» Cold soup",
    "«Sopa fría\n\n(Translated by Google)»\nCold soup",
    "«(由 Google 提供翻譯)» 湯是冷的。«(原文) Cold soup.»",
    "The menu «(Translated by Google)» made no sense.",
]
CONTENT = [
    "It broke. Thanks for nothing",
    "Hello Kitty bag broke",
    "Hello Fresh, never again.",
    "Best pizza in town",
    "We loved it. Best Pizza In Town",
    "Good morning coffee, bad service.",
    "It broke. Thanks, but I want a refund.",
    "I waited.\nThanks,\nJane\nAlso the box was wet.",
    "It was late. Sent from China.",
    "On Monday the agent wrote: no refund.",
    "It broke. On 3 March 2021 at 10:30 I wrote: please refund me.",
    "Bad trip. From: London To: Paris Date: Monday, and no seat.",
    ">5 days without water",
    "The ketchup (Original) was fine.",
    "你好意思收钱吗",
    "客服好，物流差。",
    "服务员连句谢谢",
    "Hi team,",
    "> only a quote",
    "",
]


@pytest.mark.parametrize("marked", GREETINGS_AND_SIGNATURES + QUOTES + TRANSLATIONS + CONTENT)
def test_exactly_the_boilerplate_is_covered(marked: str) -> None:
    pieces = marked.replace("»", "«").split("«")
    text = "".join(pieces)
    covered = {i for start, end in boilerplate_spans(text) for i in range(start, end)}
    left = "".join(character for i, character in enumerate(text) if i not in covered)
    assert left.split() == "".join(pieces[::2]).split()


@pytest.mark.parametrize(
    "piece",
    [
        " ",
        "\n",
        "-",
        "> a\n",
        "> a\nb\n",
        "Hi, ",
        "From: ",
        "On 1/11 1:11 ",
        "Thanks, ",
        ". This email ",
        "在2021年",
        "您好",
    ],
)
def test_a_long_repetitive_text_is_quick(piece: str) -> None:
    text = piece * (50_000 // len(piece)) + " wrote: -- confidential Thanks"
    started = time.process_time()
    assert all(0 <= start < end <= len(text) for start, end in boilerplate_spans(text))
    assert time.process_time() - started < 2
