"""Heuristic named entity recognition for Chinese. A POS tagger alone has many false positives."""

import re
from collections import Counter
from collections.abc import Sequence

from hoptrace.evaluation.english_names import FEWEST_USES, NamedEntity
from hoptrace.text.names import unspaced_tags
from hoptrace.text.words import UNSPACED, UNSPACED_RUN

_SURNAME = (
    "(?:公孙|呼延|欧阳|司马|诸葛|上官|夏侯|皇甫|西门|慕容|令狐|司徒|尉迟|宇文|["
    "赵钱孙李周吴郑王冯陈褚卫蒋沈韩杨朱秦尤许何吕施张孔曹严华金魏陶姜戚谢邹柏窦章苏潘葛范彭鲁韦马苗方俞任"
    "袁柳鲍史唐费薛雷贺倪汤滕殷罗毕郝安乐时傅卞齐康伍余顾孟黄穆萧尹姚邵汪祁毛狄米戴宋庞熊纪项祝董梁杜阮蓝"
    "季贾江童颜郭梅林钟徐邱骆高夏蔡田樊胡凌霍万柯管卢莫解宗丁宣邓郁单洪包石崔龚程邢裴陆荣甄段焦侯宁仇武刘"
    "龙叶黎白索卓屠乔谭燕温庄晏柴阎廖耿欧聂关曾花晁扈琼栾邬])"
)
_LETTER = f"[{UNSPACED}]"
_SAYS = "(?:[便又大]?[笑问答叫喝说骂叹]?[道曰]|[说问])"
_SPEAKER = re.compile(rf"(?<!{_LETTER})({_SURNAME}{_LETTER}{{1,2}}?){_SAYS}[：:，“「]")
_LISTED = re.compile(rf"(?<=、)({_SURNAME}{_LETTER}{{1,2}})(?=[、，。])")
# Before a word such as "hill", one character is mostly an adjective or a verb.
_PLACE = re.compile(
    rf"(?![上下本此入出进回过来去取到于为离归战配解一二两八])(?:{_LETTER}[州京]|{_LETTER}{{2,}}[州县府山泊国庄镇冈岭寺村])"
)
INTRODUCTION = re.compile(
    rf"[复覆]?姓(?P<surname>{_SURNAME})[，,]?(?:[单双]?[名讳]){{1,2}}(?:一?个|唤)?(?P<given>{_LETTER}{{1,2}})"
)
_COURTESY_NAME = re.compile(rf"{INTRODUCTION.pattern}[，,]?表?字(?P<courtesy>{_LETTER}{{2}})")

# A third character belongs to a name if it follows the first two this often.
WHOLE_NAME_SHARE = 0.5


def chinese_names(sentences: Sequence[str]) -> list[NamedEntity]:
    text = "\n".join(sentence for sentence in sentences if UNSPACED_RUN.search(sentence))
    if not text:
        return []
    tagged = Counter((word, tag[:2]) for word, tag in unspaced_tags(text))
    named = {word for word, tag in tagged if tag in ("nr", "ns", "nz")}
    speakers = _SPEAKER.findall(text)
    places = {
        word for word in named - set(speakers) if _PLACE.fullmatch(word) and text.count(word) >= FEWEST_USES
    }
    common = {word for word, tag in tagged if word not in named and tag != "x"}
    # A person's name starts with a surname, and appears as a speaker, in an introduction or in lists.
    cues = Counter(speakers + _LISTED.findall(text))
    introduced = {found["surname"] + found["given"] for found in INTRODUCTION.finditer(text)}
    people = {
        name: [name]
        for name in introduced | {name for name, count in cues.items() if count > 1}
        if name not in common | places and text.count(name) >= FEWEST_USES
    }
    for name in [name for name in people if len(name) == 3 and name[:2] in people]:
        is_whole = text.count(name) >= WHOLE_NAME_SHARE * text.count(name[:2])
        people.pop(name[:2] if is_whole else name)
    for found in _COURTESY_NAME.finditer(text):
        alias = found["surname"] + found["courtesy"]
        if (spellings := people.get(found["surname"] + found["given"])) and alias not in spellings:
            people.pop(alias, None)
            spellings += [alias, found["courtesy"]]
    return [
        *(NamedEntity(tuple(spellings), "Person") for spellings in people.values()),
        *(NamedEntity((name,), "Place") for name in places),
    ]
