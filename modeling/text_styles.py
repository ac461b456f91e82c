"""The names of the vocalisation conventions that the diacritizer writes."""

TASHKEELA = "tashkeela"
FULL = "full"
QAMUS = "qamus"

# A style's index is an input feature of stored models, so the order is fixed.
STYLES = (TASHKEELA, FULL, QAMUS)
