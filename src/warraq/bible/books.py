"""The books of the Hebrew Bible, and references to their verses."""

from typing import NamedTuple


class Book(NamedTuple):
    """A book's names.

    Attributes:
        osis_id: Its abbreviation in OSIS references.
        title: Its English title, as Sefaria writes it.
        arabic_title: Its title in Arabic references.
        mentions: The words, separated by spaces, by which Judeo-Arabic texts name the book or its author.
    """

    osis_id: str
    title: str
    arabic_title: str
    mentions: str


# In the order of the Van Dyck Bible, whose files are numbered by it.
BOOKS = (
    Book("Gen", "Genesis", "التكوين", "בראשית"),
    Book("Exod", "Exodus", "الخروج", "שמות"),
    Book("Lev", "Leviticus", "اللاويين", "ויקרא"),
    Book("Num", "Numbers", "العدد", "במדבר"),
    Book("Deut", "Deuteronomy", "التثنية", "דברים"),
    Book("Josh", "Joshua", "يشوع", "יהושע"),
    Book("Judg", "Judges", "القضاة", "שופטים שפטים"),
    Book("Ruth", "Ruth", "راعوث", "רות"),
    Book("1Sam", "I Samuel", "صموئيل الأول", "שמואל"),
    Book("2Sam", "II Samuel", "صموئيل الثاني", "שמואל"),
    Book("1Kgs", "I Kings", "الملوك الأول", "מלכים"),
    Book("2Kgs", "II Kings", "الملوك الثاني", "מלכים"),
    Book("1Chr", "I Chronicles", "أخبار الأيام الأول", "דהא דהי"),
    Book("2Chr", "II Chronicles", "أخبار الأيام الثاني", "דהב דהי"),
    Book("Ezra", "Ezra", "عزرا", "עזרא"),
    Book("Neh", "Nehemiah", "نحميا", "נחמיה עזרא"),
    Book("Esth", "Esther", "أستير", "אסתר"),
    Book("Job", "Job", "أيوب", "איוב אליהוא אליפז"),
    Book("Ps", "Psalms", "المزامير", "תהלים תהילים תלים דוד דאוד אלולי אלמזמור"),
    Book("Prov", "Proverbs", "الأمثال", "משלי שלמה סלימאן אלחכים"),
    Book("Eccl", "Ecclesiastes", "الجامعة", "קהלת שלמה סלימאן אלחכים"),
    Book("Song", "Song of Songs", "نشيد الأنشاد", "השירים שהש"),
    Book("Isa", "Isaiah", "إشعياء", "ישעיה ישעיהו"),
    Book("Jer", "Jeremiah", "إرميا", "ירמיה ירמיהו"),
    Book("Lam", "Lamentations", "مراثي إرميا", "איכה"),
    Book("Ezek", "Ezekiel", "حزقيال", "יחזקאל"),
    Book("Dan", "Daniel", "دانيال", "דניאל"),
    Book("Hos", "Hosea", "هوشع", "הושע"),
    Book("Joel", "Joel", "يوئيل", "יואל"),
    Book("Amos", "Amos", "عاموس", "עמוס"),
    Book("Obad", "Obadiah", "عوبديا", "עובדיה"),
    Book("Jonah", "Jonah", "يونان", "יונה"),
    Book("Mic", "Micah", "ميخا", "מיכה"),
    Book("Nah", "Nahum", "ناحوم", "נחום"),
    Book("Hab", "Habakkuk", "حبقوق", "חבקוק"),
    Book("Zeph", "Zephaniah", "صفنيا", "צפניה"),
    Book("Hag", "Haggai", "حجي", "חגי"),
    Book("Zech", "Zechariah", "زكريا", "זכריה"),
    Book("Mal", "Malachi", "ملاخي", "מלאכי"),
)


class Verse(NamedTuple):
    """A reference to one verse. `book_index` is an index into `BOOKS`."""

    book_index: int
    chapter: int
    number: int

    @property
    def osis_id(self) -> str:
        """The reference in OSIS form, such as `Lev.19.18`."""
        return f"{BOOKS[self.book_index].osis_id}.{self.chapter}.{self.number}"
