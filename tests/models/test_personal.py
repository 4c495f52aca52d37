"""Personal details are found, and nothing else is. The texts are model-written; «marks» enclose what is hidden."""

import time

import pytest

from nutgraf.models.personal import personal_spans

NUMBERS = [
    "Write to «jane.o'neil+shop@mail.example.co.uk».",
    "邮箱«wang_1@example.cn»请回复",
    "Use «jane [at] example.com» instead",
    "Call «+44 20 7946 0958» or «(415) 555-0132» or «415.555.0132» or «555-0132».",
    "Try «+33 6 12 34 56 78», «06 12 34 56 78», «06.12.34.56.78» or «+1 (415) 555-0132».",
    "I rang «415-555-0132» 12 times",
    "They charged «4111 1111 1111 1111» twice, then «**** **** **** 4242» and «XXXX-XXXX-XXXX-4242».",
    "Refund to «GB82 WEST 1234 5698 7654 32» or «DE89370400440532013000» please",
    "Parcel «1Z999AA10123456784» and «RR123456785CN» are lost, as is «112-1234567-1234567».",
    "Order #«4821» items are missing from account «55231», card ending in «2019», PIN «0420».",
    "I sent order «4821» 3 times, the one ending in «1234».",
    "Booking reference «QXZPLM», confirmation code is «AB3KZP», policy no. «HX-20931», SSN «078-05-1120».",
    "身份证«11010519491231002X»，电话«１３８００１３８０００»，«138****8000»,«13900139000»个人使用",
    "订单号：«4821»，尾号«1234»的卡，工号«077»，QQ«88421»，微信号：«sunny_day»，车牌«湘A12B45»",
    "訂單編號«A4821»，電話«0912-345-678»，座機«0731-88886666»",
]
NAMES = [
    "My name is «Jane Doe» and the lamp broke. Ask for «Jane» or Ms «Doe».",
    "hello my name is «jane doe» and it broke",
    "MY NAME IS «JANE DOE» AND IT BROKE",
    "I’m «Jane Doe», a customer. It broke.",
    "I am Dr. «José O'Neil» and it broke.",
    "Hi, this is «Jane» from Acme.",
    "Hello, this is «Jane Doe». It broke.",
    "Hi team, «Jane Doe» here. It broke.",
    "It broke. Regards, «Jane»",
    "It broke. Thanks, «Ahmed».",
    "It broke.\nKind regards,\n«Jane van der Berg»\nSales Manager",
    "It broke.\nThanks for your help,\n«jane»",
    "It broke. - «Jane»",
    "It broke.\n\n«Jane Doe»",
    "我叫«于小明»，家里停水了，请联系«于小明»。",
    "本人«张三»于三月购房。",
    "我是阳光小区业主«李四»，电梯坏了。",
    "我是業主«陳大文»，電梯壞了。",
    "姓名：«欧阳小雨» 联系人：«王五»电话打不通",
    "电梯坏了。\n此致\n敬礼\n«赵小六»\n2021年3月5日",
    "电梯坏了。业主：«赵六»",
]
HARMLESS = [
    "I paid $1299.99, then $2500000, then 1,250,000 dollars for 1500000 points, or 500-1000 a month.",
    "From 2019-2023, on 2021-03-04 10:30, 04/03/2021 or 20210304, open 0900-1700, contract ending in 2024.",
    "Version 10.0.19045.3803 and 120.0.6099.109 give error 0x80070005, error code 10000234 and 404.",
    "My graphics card 4090, RTX 4090, i7-13700K and 1920x1080 screen; I order WH-1000XM4 often.",
    "Flight BA2490, bus 402 and train G1234 were late, so I called 911.",
    "I had to order 1500 stickers and claim 2500 dollars.",
    "I am Very Disappointed. This is Great. I'm Italian, and I am NOT HAPPY.",
    "Great Food here. My name is misspelled and my name is on the list.",
    "Acme paid at once. Thank you, Acme.",
    "It crashed at 2023-06-14T08:57:04 on the 2359-0135 flight.",
    "Lovely stay. Thanks to Anna, Ben, Cleo and the cook.",
    "Best Buy lost it. Thanks for nothing. In regards to Monday, no. - Highly Recommended",
    "拨打电话12345和110，A7县的302路车，花了1280000元，订单300元，2018-2020年，依据GB50016-2014。",
    "我是业主，本人于2019年购房，本人曾多次，我叫了外卖，我叫服务员，我是江苏人，我是金牌会员。",
    "",
]


@pytest.mark.parametrize("marked", NUMBERS + NAMES + HARMLESS)
def test_exactly_the_details_are_hidden(marked: str) -> None:
    pieces = marked.replace("»", "«").split("«")
    text = "".join(pieces)
    hidden = {i for start, end in personal_spans(text) for i in range(start, end)}
    found = "".join("█" if i in hidden else character for i, character in enumerate(text))
    assert found == "".join("█" * len(piece) if i % 2 else piece for i, piece in enumerate(pieces))


@pytest.mark.parametrize(
    "piece",
    [
        "1",
        "123 ",
        "1-",
        "1a",
        "A1",
        "*",
        "a@",
        "a.",
        " ",
        "\n",
        "-",
        "I'm Jo ",
        "thanks ",
        "best",
        "我是",
        "我叫张三，",
    ],
)
def test_a_long_repetitive_text_is_quick(piece: str) -> None:
    text = "My name is Jo @ 123 " + piece * (50_000 // len(piece)) + "1"
    started = time.process_time()
    assert all(0 <= start < end <= len(text) for start, end in personal_spans(text))
    assert time.process_time() - started < 2
