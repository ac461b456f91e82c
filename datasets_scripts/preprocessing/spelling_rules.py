"""The ways in which Judeo-Arabic spelling departs from the letter table.

A pattern matches Arabic letters and its replacement is in Hebrew letters, so a rule never undoes an earlier one.
"""

from typing import NamedTuple

from ...modeling.text_letters import FATHATAN, SHADDA

_FATHA = "\N{ARABIC FATHA}"
_DAMMA = "\N{ARABIC DAMMA}"
_KASRA = "\N{ARABIC KASRA}"
_SUKUN = "\N{ARABIC SUKUN}"
_END = "(?![ء-ي])"  # the end of a word
_PREFIX = "(?<![^ ][^ ][^ ])"  # at most two letters into a word


class SpellingRule(NamedTuple):
    """A regular-expression substitution that some scribes apply.

    Attributes:
        pattern: A regular expression over Arabic text.
        replacement: The Hebrew letters that replace a match.
        passage_probability: The probability that a passage uses the rule at all.
        max_match_rate: The highest fraction of matches that such a passage replaces.
    """

    pattern: str
    replacement: str
    passage_probability: float
    max_match_rate: float = 1.0


# Short vowels that are written with a letter. These rules match only in vocalised text.
LITERARY_VOWEL_RULES = [
    SpellingRule(f"{_DAMMA}(?=[ء-هي])", "ו", 0.05, 0.3),
    SpellingRule(f"{_KASRA}(?=[ء-و])", "י", 0.02, 0.1),
]
DOCUMENTARY_VOWEL_RULES = [
    SpellingRule(f"{_DAMMA}(?=[ء-هي])", "ו", 0.45, 0.6),
    SpellingRule(f"{_KASRA}(?=[ء-و])", "י", 0.2, 0.12),
    SpellingRule(f"{_KASRA}(?<= ب{_KASRA})(?=[هك][{_FATHA}{_KASRA}]? )", "י", 0.15),
    SpellingRule(f"{_FATHA}و{_SUKUN}ا", "או", 0.4),
    SpellingRule(f"{_FATHA}(?=[ب-ه])", "א", 0.1, 0.04),
]

LITERARY_RULES = [
    # Long a that Arabic leaves out, and the reverse.
    SpellingRule("إله", "אלאה", 0.9),
    SpellingRule(f"ه(?=ذ(?:ا|ه|ان|ين){_END}|ؤلاء|كذا|هنا)", "הא", 0.2),
    SpellingRule("هؤلاء", "האולא", 0.8),
    SpellingRule("אؤلاء", "אולי", 0.2),
    SpellingRule("(?<=האולא)", "י", 0.3),
    SpellingRule("ؤلاء", "ולאי", 0.3),
    SpellingRule("ولئك", "ולאיכ", 0.8),
    SpellingRule("ذلك", "ד'אלכ", 0.1),
    SpellingRule(f"{_PREFIX}لكن", "לאכנ", 0.3),
    SpellingRule("رحمن", "רחמאנ", 0.4),
    SpellingRule("إسحق", "אסחאק", 0.4),
    SpellingRule("لاث", "לת'", 0.4),
    SpellingRule("سماوات", "סמואת", 0.4),
    SpellingRule("توراة", "תורה", 0.6),
    SpellingRule("توراة", "תוריה", 0.5),
    SpellingRule("(?<=صل|حي|زك)اة", "וה", 0.15),
    SpellingRule("براهيم", "ברהימ", 0.4),
    SpellingRule("(?<=[ب-غف-ي][ب-غف-ك])ا(?=[ب-غف-ي])", "", 0.06, 0.15),
    # Endings.
    SpellingRule(f"وا{_END}", "ו", 0.4),
    SpellingRule("و(?<=[^ ][^ ]و)(?= )", "וא", 0.1),
    SpellingRule(f"هو{_END}", "הוא", 0.08),
    SpellingRule(f"(?<![^ وف])هي{_END}", "היא", 0.08),
    SpellingRule("ى", "א", 0.3),
    SpellingRule("ا(?<=[^ ][^ ][^ و]ا)(?= )", "י", 0.1, 0.1),
    SpellingRule(f"اء{_END}", "ה", 0.04, 0.4),
    SpellingRule(f"اء{FATHATAN}", "אא", 0.4),
    SpellingRule(f"اء{_END}", "אי", 0.03, 0.3),
    SpellingRule(f"(?<=[^ ][^ ل])ه{_END}", "הו", 0.03, 0.3),
    SpellingRule(f"(?<=[^ ]ي)ه{_END}", "הי", 0.02, 0.3),
    SpellingRule(f"(?<=[^ ][^ ])ي{SHADDA}?{_END}", "יי", 0.05, 0.4),
    SpellingRule("المرأة", "אלאמראה", 0.3),
    SpellingRule("ة(?= ال)", "ת", 0.12, 0.6),
    SpellingRule("ة", "א", 0.02, 0.1),
    # Hamza.
    SpellingRule("ائي", "אי", 0.8),
    SpellingRule("(?<=جز|مر)ئي", "אי", 0.8),
    SpellingRule("يئا", "יא", 0.8),
    SpellingRule("يئ(?=ة)", "יא", 0.6),
    SpellingRule("يئ|ئي", "י", 0.6),
    SpellingRule("ؤو|ئو", "ו", 0.6),
    SpellingRule("(?<!ا)ئ", "א", 0.25, 0.7),
    SpellingRule("ا[ئؤ](?=ه|ك|نا)", "א", 0.4),
    SpellingRule("ؤ", "א", 0.1, 0.5),
    SpellingRule("اءا", "אא", 0.5),
    SpellingRule("اءا", "א", 0.5),
    SpellingRule("(?<!ا)ء(?!ا)", "א", 0.15),
    SpellingRule("اء", "אא", 0.05, 0.5),
    SpellingRule("آ", "אא", 0.08),
    SpellingRule("(?<=[سر])أ(?=[^ ])", "", 0.06, 0.5),
    # Doubled semivowels.
    SpellingRule(f"ي{SHADDA}(?=[ء-ي])", "יי", 0.35),
    SpellingRule(f"و{SHADDA}", "וו", 0.35),
    SpellingRule("ي(?=ة|ات)", "יי", 0.15),
    SpellingRule("(?<=ا)[ئي](?=[ء-ي])", "יי", 0.1),
    SpellingRule("(?<=[ء-ي])و(?=ا[ء-ي])", "וו", 0.06, 0.6),
    SpellingRule(f"ي{SHADDA}?ي", "י", 0.25),
    # The article, and letters that sound alike.
    SpellingRule(f"{_PREFIX}لل(?!ه)", "לאל", 0.05, 0.6),
    SpellingRule("(?<=[ وبف])الل(?!ه)", "אל", 0.08),
    SpellingRule("(?<= [بف])ال", "ל", 0.03, 0.4),
    SpellingRule("(?<= )ال(?=[تثدذرزسشصضطظن])", "א", 0.02, 0.3),
    SpellingRule("ظ", "צ'", 0.1, 0.6),
    SpellingRule("ض", "ט'", 0.06, 0.25),
    SpellingRule("ص", "ס", 0.03, 0.05),
    SpellingRule("س", "צ", 0.02, 0.02),
]

# Letters, deeds and late texts. These rules apply before the literary ones.
DOCUMENTARY_RULES = [
    # Long a omitted, or written with yod.
    SpellingRule("ا(?<=ثلا|ثما|دنا)(?=[ثن])", "", 0.6),
    SpellingRule("ا(?<=[ب-غف-ي]ا)(?<! [وفبك]ا)(?=[ب-غف-ي])", "", 0.3, 0.12),
    SpellingRule("ا(?<=[ب-غف-ه]ا)(?<! [وفبك]ا)(?=[ب-غف-ه])", "י", 0.05, 0.05),
    SpellingRule("يعقوب", "יעקב", 0.5),
    SpellingRule("ا(?<=سحا|سما|برا|يما)(?=ق|عيل|هيم|ن)", "", 0.5),
    SpellingRule("ا(?<=صلا|حيا)(?=ة|ت[هكين])", "ו", 0.3),
    SpellingRule(f"قال{_END}", "קל", 0.06),
    # Long i and u omitted, above all before the same vowel.
    SpellingRule("ي(?<=[ب-غف-ه]ي)(?<! [فلبس]ي)(?=[ب-غف-ه]ي)", "", 0.25),
    SpellingRule("ي(?<=[^ ][ب-غف-ه]ي)(?=[ب-غف-ن])", "", 0.08, 0.05),
    SpellingRule("و(?<=[^ ][ب-غف-ه]و)(?=[ب-غف-ن])", "", 0.08, 0.05),
    SpellingRule("أيي", "אי", 0.5),
    # Endings.
    SpellingRule(f"ي{SHADDA}{_END}", "יי", 0.3),
    SpellingRule(f"ما{_END}", "מה", 0.06, 0.5),
    SpellingRule("ا[ئؤ](?=[هكي])", "א", 0.4),
    SpellingRule(f"وا{_END}", "ו", 0.6),
    SpellingRule("ى", "א", 0.45),
    SpellingRule("ة(?= ال)", "ת", 0.35, 0.7),
    SpellingRule("ة(?= [ء-ي])", "ת", 0.25, 0.12),
    SpellingRule("ة", "א", 0.12, 0.25),
    SpellingRule("ا(?<=[^ ][^ و]ا)(?= )", "ה", 0.15, 0.12),
    SpellingRule("ى", "ה", 0.08, 0.2),
    SpellingRule(f"اء{_END}", "ה", 0.15, 0.5),
    SpellingRule(f"ه(?<=[^ ][^ ل]ه){_END}", "הו", 0.12, 0.6),
    SpellingRule(f"ه(?<=[^ ][^ ل]ه){_END}", "הי", 0.06, 0.5),
    SpellingRule(f"ه(?<=[^ ][^ ][^ لاوي]ه){_END}", "ו", 0.06, 0.5),
    SpellingRule(f"هو(?<![^ وف]هو){_END}", "הוא", 0.2),
    SpellingRule(f"هو(?<![^ وف]هو){_END}", "הוה", 0.08),
    SpellingRule(f"هي(?<![^ وف]هي){_END}", "היא", 0.2),
    SpellingRule(f"هي(?<![^ وف]هي){_END}", "היה", 0.1),
    SpellingRule(f"ا{FATHATAN}", "אן", 0.1, 0.5),
    SpellingRule(f"ا{FATHATAN}", "ן", 0.05, 0.4),
    SpellingRule(f"ي(?<=[ء-ي]ي){SHADDA}?(?= )", "יי", 0.12, 0.3),
    # Hamza and doubled semivowels.
    SpellingRule("ئ(?<=سئ)", "אי", 0.3),
    SpellingRule("أ(?<=[سر]أ)(?=[^ ])", "", 0.35, 0.7),
    SpellingRule("أ(?<= أ)(?=[^ ]{3})", "", 0.05, 0.08),
    SpellingRule(f"ي{SHADDA}(?=[ء-ي])", "יי", 0.4),
    SpellingRule(f"و{SHADDA}", "וו", 0.4),
    SpellingRule("[ئي](?<=ا.)(?=[ء-ي])", "יי", 0.25),
    SpellingRule("و(?<=[ء-ي]و)(?=ا[ء-ي])", "וו", 0.15, 0.6),
    SpellingRule("ؤو", "או", 0.3),
    SpellingRule("لئلا", "לאלא", 0.5),
    # The article, and consonants that sound alike.
    SpellingRule(f"{_PREFIX}لل(?!ه)", "לאל", 0.15, 0.7),
    SpellingRule("ال(?<= [بفو]ال)", "ל", 0.12, 0.4),
    SpellingRule("ال(?<= ال)(?=[تثدذرزسشصضطظن])", "א", 0.08, 0.4),
    SpellingRule("ظ", "צ'", 0.3, 0.8),
    SpellingRule("ض", "ט'", 0.12, 0.3),
    SpellingRule("[ضظ]", "ד", 0.12, 0.4),
    SpellingRule("[ظذ]", "ז", 0.03, 0.2),
    SpellingRule("ص", "ס", 0.18, 0.15),
    SpellingRule("س", "צ", 0.15, 0.05),
    SpellingRule("س(?=[^ ]{0,2}[طقر])", "צ", 0.15, 0.4),
    SpellingRule("ط", "ת", 0.06, 0.08),
    SpellingRule("ت", "ט", 0.05, 0.02),
]
