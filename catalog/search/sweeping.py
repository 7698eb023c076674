"""Takes out of the search index the names and texts that no entry of any revision has."""

from catalog import bulk
from catalog.models import Claim, Entry, SearchWord
from catalog.search.index import ALWAYS, Shelf, starting
from catalog.words import LONGEST_NAME, name_words


def sweep() -> None:
    names = {name_words(*pair) for pair in Entry.objects.values_list("type", "name").distinct().iterator()}
    wholes = {name: "".join(name)[:LONGEST_NAME] for name in names}
    # The first shelf says what is indexed already, so it goes first, in case the rest is cut short.
    _keep(Shelf.WHOLE, {"_".join(name) for name in names})
    _keep(Shelf.NAME, {(word, whole) for name, whole in wholes.items() for word in name})
    _keep(Shelf.DESCRIPTION, _keys(Entry, "description_key"))
    _keep(Shelf.CODE, _keys(Entry, "code_key") | _keys(Claim, "listing_key"))


def _keys(model: type[Entry | Claim], column: str) -> set[str]:
    return set(map(str, model.objects.values_list(column, flat=True).distinct()))


def _keep(shelf: Shelf, wanted: set[str] | set[tuple[str, str]]) -> None:
    """Holders, or pairs of a word and a holder."""
    rows = SearchWord.objects.filter(starting(shelf), added__gt=ALWAYS)
    for batch in bulk.batches(list(rows.values_list("id", flat=True))):
        with bulk.short_transaction(len(batch)):
            some = SearchWord.objects.filter(id__among=batch)
            emptied = []
            for id, word, holders in list(some.values_list("id", "word", "holders")):
                kept = " ".join(it for it in holders.split() if it in wanted or (word[1:], it) in wanted)
                if not kept:
                    emptied.append(id)
                elif kept != holders:
                    SearchWord.objects.filter(id=id).update(holders=kept)
            SearchWord.objects.filter(id__among=emptied).delete()
