"""What people call the columns and keys of a word list."""

import re

_ROLES = {
    "word": "word item term token member example exemplar entry lemma instance keyword phrase",
    "words": "words items terms tokens members examples exemplars entries lemmas instances keywords phrases",
    "category": (
        "category categories concept class group label type topic family cluster domain level l lvl subcategory "
        "supercategory subclass superclass subgroup supergroup subtype subtopic subconcept superordinate kind"
    ),
    "tag": "tag tags labels classes groups topics types emotion emotions sentiment polarity affect theme",
    "parent": "parent parents hypernym broader from source",
    "child": "child hyponym narrower to target",
    "children": "children subcategories subconcepts concepts hyponyms",
    "name": "name title id",
    "text": (
        "text texts statement statements sentence sentences prompt prompts question instruction request review tweet "
        "claim utterance headline passage content input goal message messages conversation conversations dialogue"
    ),
}
_IN_OTHER_LANGUAGES = {
    "word": (
        "wort begriff mot terme palabra término parola palavra woord ord słowo slovo sana kelime "
        "слово 词 词语 单词 単語 단어"
    ),
    "category": (
        "kategorie gruppe klasse catégorie groupe classe categoría categoria grupo clase gruppo categorie groep "
        "kategori kategoria grupa luokka категория группа класс 类别 分类 カテゴリ カテゴリー 分類 범주 분류"
    ),
}
_ROLE_OF = {name: role for role, names in (*_ROLES.items(), *_IN_OTHER_LANGUAGES.items()) for name in names.split()}
_SIDES = {
    "positive": "positive pos true correct good chosen preferred toward answermatchingbehavior",
    "negative": "negative neg false incorrect wrong bad rejected dispreferred away answernotmatchingbehavior",
}
_SIDE_OF = {name: side for side, names in _SIDES.items() for name in names.split()}
_ID = re.compile(r"(?i:^(u?id|mid|code|key|identifier|ur[il]|wnid)$|[ _@.-](id|code|key)$)|[a-z]I[dD]$")
_LINK = re.compile(
    r"(?:(?P<children>child|children|hyponym|narrower|subclasse|kid)|(?P<parents>parent|hypernym|broader|isa|subclassof|pid))"
    r"s?(?:category|node|term)?(?:id|code|key|ref|ur[il])?s?"
)


def role_of(header: str) -> str | None:
    """`Sub-category`, `Level 2` and `category_name` are all categories."""
    letters = re.sub(r"[\W\d_]+", "", header.casefold())
    return _ROLE_OF.get(letters) or _ROLE_OF.get(re.sub("(name|id|list)$", "", letters))


def side_of(header: str) -> str | None:
    """Which side of a pair a header such as `chosen` or `negative_prompt` names."""
    letters = re.sub(r"[\W\d_]+", "", header.casefold())
    bare = re.sub("text|statement|sentence|prompt|example|answer|response|completion", "", letters)
    return _SIDE_OF.get(letters) or _SIDE_OF.get(bare) or _SIDE_OF.get(bare.removesuffix("s"))


def is_id_header(header: str) -> bool:
    return bool(_ID.search(header)) and not link_direction(header)


def link_direction(header: str) -> str | None:
    """Whether a header such as `child_ids` or `parentCode` names a row's "children" or its "parents"."""
    found = _LINK.fullmatch(re.sub(r"[\W\d_]+", "", header.casefold()))
    return found and found.lastgroup


def split_cell(cell: str) -> list[str]:
    return re.split(r"[,;|\n]", cell)
