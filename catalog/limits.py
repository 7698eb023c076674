"""What Headwater refuses to take in. docs/limits.md states each, and a test holds it to that."""

MIB, GIB = 2**20, 2**30

LARGEST_UPLOAD = 10 * GIB
MOST_UPLOADED_FILES = 10_000
LARGEST_BODY = 4 * MIB
DEEPEST_JSON = 32
LONGEST_REQUEST_LINE = 8190
GUESSES_FOR_A_USERNAME = 10
GUESSES_FROM_AN_ADDRESS = 100
GUESS_MINUTES = 5

# For a zip together with the archives and workbooks inside it.
MOST_ZIP_MEMBERS = 100_000
LARGEST_ZIP_LISTING = 64 * MIB
MOST_ZIP_BYTES = 20 * GIB
MOST_ZIP_EXPANSION = 200
# Up to this size, a zip may expand as much as it likes.
FREE_ZIP_BYTES = 256 * MIB
LARGEST_INNER_ZIP = 2 * GIB

LARGEST_DOCUMENT = 32 * MIB
LARGEST_ISX_MEMBER = 64 * MIB
MOST_RECORDS = 500_000
MOST_ELEMENTS = 1_000_000
# Also libxml2's own limit, so it cannot be raised.
DEEPEST_ELEMENT = 256
DEEPEST_CONTAINER = 30
MOST_CONTAINERS = 500

LONGEST_STATEMENT = 2_000_000
DEEPEST_STATEMENT = 200
MOST_STATEMENT_STEPS = 2_000_000
DEEPEST_BLOCK = 60

MOST_RULES = 500
MOST_FILTER_ELEMENTS = 50
MOST_COMPARISONS = 1000
DEEPEST_CONDITION = 50
MOST_ALTERNATIVES = 64
# For a rule set: the pairs of assets that it looks at, and the links that it makes.
MOST_RULE_PAIRS = 5_000_000
MOST_RULE_LINKS = 1_000_000
# A rule may make this many links whatever its filters let through, and beyond that in proportion.
FREE_LINKS = 10_000
MOST_LINKS_FOR_AN_ASSET = 10

LARGEST_GLOSSARY = 50 * MIB
MOST_ROWS = 200_000
MOST_COLUMNS = 1000
LARGEST_WORKBOOK = 200 * MIB
MOST_CELLS = 20_000_000
MOST_LISTED_LINKS = 500_000

MOST_CLASSES = 100
MOST_ATTRIBUTES = 200


def in_words(size: int) -> str:
    return f"{size // GIB} GiB" if size >= GIB else f"{size // MIB} MiB"
