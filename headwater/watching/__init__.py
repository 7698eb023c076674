"""Users follow assets and terms, and are told when these, or anything upstream of them, change."""
