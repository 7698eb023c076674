"""Files of linking rules. Each rule stands on a line of its own, the first on line 3."""

from xml.sax.saxutils import quoteattr

BY_NAMES = "source.parent.Name = target.parent.Name AND source.Name = target.Name"


def element(classes, inner="", condition=""):
    return f"<element class={quoteattr(classes)} condition={quoteattr(condition)}>{inner}</element>"


COLUMN = element("Column")


def rule(condition=BY_NAMES, source=COLUMN, target=COLUMN, direction="SourceToTarget", name="one"):
    filters = f"<sourceFilter>{source}</sourceFilter><targetFilter>{target}</targetFilter>"
    link = f"<link condition={quoteattr(condition)}/>"
    return f'<rule name="{name}" direction="{direction}">{filters}{link}</rule>'


def _file(root, attributes, sort, source, target, lines):
    ends = f'<source{sort} name="{source}"/><target{sort} name="{target}"/>'
    return "\n".join([f"<{root} {attributes}>", ends, *lines, f"</{root}>"])


def rule_set(*rules, source="Left", target="Right"):
    return {"rules.xml": _file("ruleSet", 'name="Bridge"', "Resource", source, target, rules or [rule()])}


def definition(*lines):
    return {"definition.xml": _file("ruleSetDefinition", 'name="Copy"', "Model", "A", "B", lines)}


def parameters(name="Bridge", source="Left", target="Right", **values):
    lines = [f'<param name="{key}" value={quoteattr(value)}/>' for key, value in values.items()]
    attributes = f'name="{name}" definition="COPY"'
    return {f"{name}.xml": _file("ruleSetParams", attributes, "Resource", source, target, lines)}
