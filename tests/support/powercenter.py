"""Small PowerCenter designs."""

from headwater.sample.powercenter_writer import (
    Element,
    bound,
    definition,
    export,
    mapping,
    ports,
    settings,
    transformation,
)

ORDERS = definition("SOURCE", "ORDERS", "A B C", dbdname="SHOP", ownername="SALES")
OUT = definition("TARGET", "OUT", "X Y Z")


def qualifier(values=(), name="SQ"):
    return transformation(name, "Source Qualifier", ports("A B C"), settings(dict(values)))


def load(*nodes, wires="SQ OUT A>X", sq=(), more=()):
    """ORDERS, through its qualifier and the nodes, to OUT."""
    return mapping("m", [ORDERS, qualifier(sq), *nodes, OUT], f"ORDERS SQ A B C\n{wires}", *more)


def file(*objects, **options):
    return export("REP", {"DW": [ORDERS, OUT, *objects]}, **options)


def session(name="s", read=(), written=(), connection="DWH", more=(), **attributes):
    return Element(
        "SESSION",
        name,
        bound(ORDERS, "Relational Reader", "", {"Owner Name": "S", **dict(read)}),
        bound(qualifier(), "Relational Reader", "SRC", {}),
        bound(OUT, "Relational Writer", connection, {"Table Name Prefix": "T", **dict(written)}),
        *more,
        **{"mappingname": "m"} | attributes,
    )


def tables(catalog):
    """The direct edges, as pairs of whole tables."""
    direct = (it for it in catalog.edges() if it["kind"] == "direct")
    return {tuple(".".join(it[end]["path"][:-1]) for end in ("source", "target")) for it in direct}


def causes(catalog):
    """Without those that every export has until its connections are mapped."""
    usual = ("unmapped_connection", "missing_connection", "missing_schema")
    return {(it["cause"], it["subject"]) for it in catalog.gaps() if it["cause"] not in usual}
