"""Where each field stands in IBM's glossary XML, for reading and writing alike."""

import re

IBM = "http://www.ibm.com/is/bg/importexport"
# For what IBM's format cannot say.
OWN = "urn:headwater:glossary"
STEP = "::"
# Each type's container and element.
ELEMENTS = {
    "attribute": ("customAttributesDefinitions", "customAttributeDef"),
    "category": ("categories", "category"),
    "term": ("terms", "term"),
    "policy": ("policies", "policy"),
    "rule": ("rules", "rule"),
    "label": ("labelDefinitions", "labelDefinition"),
}
ATTRIBUTES = {
    "shortDescription": "description",
    "description": "description",
    "longDescription": "long_description",
    "usage": "usage",
    "example": "example",
    "status": "status",
    "abbreviation": "abbreviations",
    "additionalAbbreviation": "abbreviations",
    "type": "term_type",
    "isModifier": "modifier",
    "language": "language",
    "attributeType": "value_sort",
    "multipleValues": "many",
}
SORTS = {"PREDEFINED_VALUES": "choice", "REFERENCE": "asset"}
# Children that hold references. "<" marks the field of whatever is referred to.
LISTS = {
    "relatedTerms": "related",
    "relatedRules": "related",
    "hasA": "has_a",
    "isOf": "<has_a",
    "isATypeOf": "is_a",
    "hasTypes": "<is_a",
    "referencedByCategories": "also_in",
    "referencedTerms": "<also_in",
    "referencedByPolicies": "policies",
    "referencedRules": "<policies",
    "assignedAssets": "<terms",
    "labeledAssets": "<labels",
}
ASSIGNMENTS = {"GOVERNS": "<rules", "IMPLEMENTED_BY": "<implements"}
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4})")


def escaped(text: str) -> str:
    """XML cannot hold control characters, so they are spelled as Excel spells them."""
    return _UNWRITABLE.sub(lambda it: f"_x{ord(it[0]):04X}_", text)


def unescaped(text: str) -> str:
    return re.sub(r"_x(00[015][0-9A-F]|FFF[EF])_", lambda it: chr(int(it[1], 16)), text)
