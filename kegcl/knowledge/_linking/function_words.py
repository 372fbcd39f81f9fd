"""English's closed word classes, as far as grounding and the choice of a sense need them."""

from kegcl.knowledge.terms import ARTICLES


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: What follows one of these is a noun phrase. "her", "this" and "that" may also stand alone.
NOUN_MARKERS = ARTICLES | _words("my your his its our their")
DETERMINERS = NOUN_MARKERS | _words("her some this that")
QUANTIFIERS = _words(
    "all another any both each either enough every few former latter least less many more most "
    "much neither no none one other own same several such these those various"
)
SUBJECTS = _words("i you he she it we they who")
PRONOUNS = SUBJECTS | _words("me him her us them mine nobody nothing someone something whatever")
#: Objects that say nothing, which ConceptNet leaves out: "hurting someone else" is hurting_else.
PLACEHOLDERS = _words("someone somebody something him her it them")
MODALS = _words("can cannot could may might must shall should will would")
FORMS_OF_BE = _words("am is are was were be been being")
FORMS_OF_DO = _words("do does did doing done")
FORMS_OF_HAVE = _words("have has had having")
AUXILIARIES = MODALS | FORMS_OF_BE | FORMS_OF_DO | FORMS_OF_HAVE
PREPOSITIONS = _words(
    "about above across after against along among around as at before behind below beside between "
    "by down during except for from in inside into near of off on onto out outside over through "
    "toward towards under up upon with within without"
)
DEGREE_ADVERBS = _words("very too so quite rather more most less least really extremely")
_OTHERS = _words("even here just now only or still then there thus while why")

FUNCTION_WORDS = frozenset().union(
    DETERMINERS,
    QUANTIFIERS,
    PRONOUNS,
    AUXILIARIES,
    PREPOSITIONS,
    DEGREE_ADVERBS,
    _OTHERS,
)
