"""Rewrites, on the tokens, the vendor syntax that sqlglot's parser lacks.

A mend looks at one token. If it applies, it says how many tokens go and which take their place.
It keeps every column and every offset, so lineage and evidence are those of the SQL as written.
`table.MENDS` lists them all.
"""
